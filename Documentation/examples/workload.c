/* workload.c: half a second of varied work, so that a profile has something to show.
 *
 *	cc -O0 -g -o workload workload.c
 *	evsel-tool record -g ./workload
 *	evsel-tool report --flamegraph workload.svg
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Keeps each function a frame of its own. */
#define FRAME __attribute__((noinline)) static

enum {
	TEXT_SIZE = 1 << 20,
	PIECE_SIZE = 1 << 6,
	WORDS_MAX = 1 << 14,
	BUCKETS = 1 << 16,
	SIEVE_SIZE = 1 << 20,
};

static uint32_t seed = 1;
static uint32_t counts[BUCKETS];

FRAME uint32_t next_random(void)
{
	seed ^= seed << 13;
	seed ^= seed >> 17;
	seed ^= seed << 5;
	return seed;
}

FRAME void write_text(char *text)
{
	for (int i = 0; i < TEXT_SIZE - 1; i++) {
		uint32_t letter = next_random() % 32;

		text[i] = letter < 26 ? (char)('a' + letter) : ' ';
	}
	text[TEXT_SIZE - 1] = '\0';
}

FRAME uint32_t hash_word(const char **text)
{
	uint32_t hash = 0;

	for (; **text && **text != ' '; ++*text)
		hash = hash * 31 + (unsigned char)**text;
	return hash;
}

FRAME void count_words(const char *text)
{
	while (*text) {
		counts[hash_word(&text) % BUCKETS]++;
		text += *text == ' ';
	}
}

/* Some work for the kernel. */
FRAME void copy_through_pipe(char *text)
{
	int ends[2];

	if (pipe(ends))
		exit(EXIT_FAILURE);
	for (char *piece = text; piece < text + TEXT_SIZE; piece += PIECE_SIZE)
		if (write(ends[1], piece, PIECE_SIZE) < 0 || read(ends[0], piece, PIECE_SIZE) < 0)
			exit(EXIT_FAILURE);
	close(ends[0]);
	close(ends[1]);
}

FRAME void index_text(void)
{
	char *text = malloc(TEXT_SIZE);

	if (!text)
		exit(EXIT_FAILURE);
	write_text(text);
	copy_through_pipe(text);
	count_words(text);
	free(text);
}

FRAME void merge(uint32_t *items, size_t middle, size_t count)
{
	static uint32_t merged[WORDS_MAX];

	for (size_t left = 0, right = middle, out = 0; out < count; out++) {
		int from_left = right == count || (left < middle && items[left] <= items[right]);

		merged[out] = items[from_left ? left++ : right++];
	}
	for (size_t i = 0; i < count; i++)
		items[i] = merged[i];
}

FRAME void insertion_sort(uint32_t *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		uint32_t item = items[i];
		size_t at = i;

		for (; at > 0 && items[at - 1] > item; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

FRAME void merge_sort(uint32_t *items, size_t count)
{
	if (count <= 256) {
		insertion_sort(items, count);
		return;
	}
	merge_sort(items, count / 2);
	merge_sort(items + count / 2, count - count / 2);
	merge(items, count / 2, count);
}

FRAME uint32_t find_median(void)
{
	static uint32_t items[WORDS_MAX];

	for (size_t i = 0; i < WORDS_MAX; i++)
		items[i] = next_random();
	merge_sort(items, WORDS_MAX);
	return items[WORDS_MAX / 2];
}

FRAME void strike_multiples(char *composite, size_t prime)
{
	for (size_t multiple = 2 * prime; multiple < SIEVE_SIZE; multiple += prime)
		composite[multiple] = 1;
}

FRAME uint32_t count_primes(void)
{
	char *composite = calloc(SIEVE_SIZE, 1);
	uint32_t primes = 0;

	if (!composite)
		exit(EXIT_FAILURE);
	for (size_t n = 2; n < SIEVE_SIZE; n++) {
		if (!composite[n]) {
			strike_multiples(composite, n);
			primes++;
		}
	}
	free(composite);
	return primes;
}

FRAME uint32_t crunch_numbers(void)
{
	return count_primes() + find_median() + find_median();
}

int main(void)
{
	uint32_t checksum = 0;

	while (clock() < CLOCKS_PER_SEC / 2) {
		index_text();
		checksum += crunch_numbers() + counts[checksum % BUCKETS];
	}
	printf("checksum %08x\n", checksum);
	return 0;
}
