/* feed.c: a queue of rounds between two threads. */
#include "cmd/top/feed.h"

#include "common/clock.h"
#include "common/message.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* The reader orders this much without a temporary file. */
#define FULL_BYTES (16 << 20)

int feed_init(struct feed *feed)
{
	*feed = (struct feed){ .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
			       .lock = PTHREAD_MUTEX_INITIALIZER };
	return feed->wake_fd < 0 ? fail("cannot make an eventfd: %s", strerror(errno)) : 0;
}

void feed_release(struct feed *feed)
{
	if (feed->wake_fd >= 0)
		close(feed->wake_fd);
	free(feed->round.data);
	free(feed->waiting.records.data);
}

void feed_add(struct feed *feed, const char *records, size_t size)
{
	bytes_add(&feed->round, records, size);
}

void feed_end_round(struct feed *feed, struct gaps gaps, bool is_last)
{
	pthread_mutex_lock(&feed->lock);
	bytes_add(&feed->waiting.records, bytes_text(&feed->round), feed->round.size);
	feed->waiting.gaps = gaps;
	feed->waiting.end_ns = monotonic_ns();
	feed->waiting.is_last = is_last;
	eventfd_write(feed->wake_fd, 1);
	pthread_mutex_unlock(&feed->lock);
	feed->round.size = 0;
}

bool feed_is_full(struct feed *feed)
{
	pthread_mutex_lock(&feed->lock);

	bool is_full = feed->waiting.records.size >= FULL_BYTES;

	pthread_mutex_unlock(&feed->lock);
	return is_full;
}

void feed_take(struct feed *feed, struct batch *batch)
{
	struct bytes used = batch->records;
	eventfd_t rounds;

	used.size = 0;
	pthread_mutex_lock(&feed->lock);
	eventfd_read(feed->wake_fd, &rounds);
	*batch = feed->waiting;
	feed->waiting.records = used;
	pthread_mutex_unlock(&feed->lock);
}
