/* feed.h: bring records from the thread that empties the rings to the one that names and shows
 * them, so that neither a large symbol table nor a slow terminal costs samples. */
#ifndef TOOL_CMD_TOP_FEED_H
#define TOOL_CMD_TOP_FEED_H

#include "common/bytes.h"
#include "common/gaps.h"

#include <pthread.h>
#include <stdatomic.h>

/* Whole rounds. */
struct batch {
	struct bytes records;
	struct gaps gaps; /* of the run so far */
	uint64_t end_ns;  /* of its last round, however much later it is taken */
	bool is_last;
};

struct feed {
	int wake_fd;	       /* readable while a batch waits */
	atomic_bool is_closed; /* the taker wants no more */
	struct bytes round;
	pthread_mutex_t lock;
	struct batch waiting;
};

/* Returns 0, or shows an error and returns the exit status. Release it either way. */
int feed_init(struct feed *feed);
void feed_release(struct feed *feed);

/* The giver's calls. While the feed is full, records should be left in their rings. */
void feed_add(struct feed *feed, const char *records, size_t size);
void feed_end_round(struct feed *feed, struct gaps gaps, bool is_last);
bool feed_is_full(struct feed *feed);

/* Trades a used batch, or one of zeros, for all that waits. */
void feed_take(struct feed *feed, struct batch *batch);

#endif
