/* shop.c: a program that is slow, waits and rejects orders, for evsel-tool-recipes(7) to look into.
 *
 *	cc -O2 -g shop.c -o shop
 *	./shop [BATCHES]
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Keeps each function a frame of its own. */
#define FRAME __attribute__((noinline))

#ifndef BUCKETS
#define BUCKETS 8
#endif

enum { CUSTOMERS = 30000, ORDERS = 20000 };

static struct customer {
	struct customer *next;
	int id, orders;
} customers[CUSTOMERS], *buckets[BUCKETS];

static const char *volatile last_reason;
static int rejected;

FRAME void reject(const char *reason)
{
	last_reason = reason;
	rejected++;
}

FRAME struct customer *find_customer(int id)
{
	for (struct customer *each = buckets[id % BUCKETS]; each; each = each->next)
		if (each->id == id)
			return each;
	return NULL;
}

/* Stands for a request to a server. */
FRAME void fetch_orders(void)
{
	if (usleep(100000))
		exit(EXIT_FAILURE);
}

FRAME void book_orders(void)
{
	for (int i = 0; i < ORDERS; i++) {
		struct customer *customer = find_customer(i * 7919 % (CUSTOMERS + 30));

		if (customer)
			customer->orders++;
		else
			reject("unknown customer");
	}
}

FRAME void send_invoices(void)
{
	for (int id = 0; id < CUSTOMERS; id += 997)
		if (!find_customer(id)->orders)
			reject("nothing to bill");
}

int main(int argc, char **argv)
{
	for (int id = 0; id < CUSTOMERS; id++) {
		customers[id] = (struct customer){ buckets[id % BUCKETS], id, 0 };
		buckets[id % BUCKETS] = &customers[id];
	}
	for (long batches = argc > 1 ? strtol(argv[1], NULL, 10) : 3; batches > 0; batches--) {
		fetch_orders();
		book_orders();
		send_invoices();
	}
	return printf("%d rejected\n", rejected) < 0;
}
