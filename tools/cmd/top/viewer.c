/* viewer.c: the loop over batches, intervals, keys and signals. */
#include "cmd/top/viewer.h"

#include "cmd/top/guard.h"
#include "cmd/top/keys.h"
#include "common/memory.h"
#include "common/message.h"
#include "common/terminal.h"

#include <errno.h>
#include <sys/param.h>

/* So that the screen is not empty for long. */
#define FIRST_INTERVAL_MS 500

enum { FROM_FEED, FROM_GUARD, FROM_KEYS, FROM_OUTPUT, POLLED };

struct loop {
	struct viewer *viewer;
	const struct top_options *options;
	struct browser browser;
	struct batch batch;
	uint64_t interval_end_ns;
	bool must_draw;
};

int viewer_print(const struct viewer *viewer)
{
	const struct top_options *options = viewer->live->options;
	struct span *span = history_sum(&viewer->live->history, options->zeroes);

	write_span(span, options, options->symbols.name_style == NAMES_FULL ? 0 : terminal_width(),
		   stdout);

	int error = fflush(stdout) || ferror(stdout) ? -errno : 0;

	span_free(span);
	return error;
}

static void close_feed(struct viewer *viewer, bool has_failed)
{
	*(has_failed ? &viewer->has_failed : &viewer->was_quit) = true;
	viewer->feed->is_closed = true;
}

static void print_tables(struct viewer *viewer)
{
	int error = viewer_print(viewer);

	/* A reader that has seen enough, as head(1), has quit for the user. */
	if (error && error != -EPIPE)
		fail("cannot write to standard output: %s", strerror(-error));
	if (error)
		close_feed(viewer, error != -EPIPE);
	clearerr(stdout);
}

static void end_interval(struct loop *loop)
{
	uint64_t length = loop->options->interval_ms * NS_PER_MS;

	live_end_interval(loop->viewer->live);
	if (loop->options->uses_screen)
		browser_update(&loop->browser);
	else
		print_tables(loop->viewer);
	loop->must_draw = true;
	loop->interval_end_ns = MAX(loop->interval_end_ns + length, monotonic_ns() + length / 2);
}

static void take_batch(struct loop *loop)
{
	struct viewer *viewer = loop->viewer;
	struct live *live = viewer->live;

	feed_take(viewer->feed, &loop->batch);
	if (viewer->feed->is_closed)
		return;
	if (live_add(live, &loop->batch))
		close_feed(viewer, true);
	else if (loop->batch.end_ns >= loop->interval_end_ns ||
		 (loop->batch.is_last && (live->samples || !live->history.intervals[0])))
		end_interval(loop);
}

static void take_keys(struct loop *loop, short events)
{
	int keys[64];
	size_t count = keys_read(loop->viewer->screen->keys_fd, keys, ARRAY_SIZE(keys));
	bool goes_on = !(events & (POLLHUP | POLLERR));

	for (size_t i = 0; goes_on && i < count; i++)
		goes_on = browser_take_key(&loop->browser, keys[i]);
	if (!goes_on)
		close_feed(loop->viewer, false);
	loop->must_draw = true;
}

static void take_turn(struct loop *loop)
{
	struct viewer *viewer = loop->viewer;
	struct screen *screen = viewer->screen;

	if (viewer->feed->is_closed)
		screen_give_back(screen);
	else if ((screen_take(screen) || loop->must_draw) && screen->is_taken)
		browser_draw(&loop->browser, screen);
	loop->must_draw = false;

	/* The feed brings a round several times a second, which is our clock too. */
	struct pollfd fds[POLLED] = {
		[FROM_FEED] = { viewer->feed->wake_fd, POLLIN, 0 },
		[FROM_GUARD] = { loop->options->uses_screen ? guard_fd() : -1, POLLIN, 0 },
		[FROM_KEYS] = { screen->is_taken ? screen->keys_fd : -1, POLLIN, 0 },
		[FROM_OUTPUT] = { viewer->output_fd, POLLIN, 0 },
	};

	poll(fds, POLLED, -1);
	if (fds[FROM_GUARD].revents) {
		guard_obey();
		loop->must_draw = true;
	} else if (fds[FROM_KEYS].revents) {
		take_keys(loop, fds[FROM_KEYS].revents);
	}
	if (fds[FROM_OUTPUT].revents && !tail_read(viewer->output, viewer->output_fd))
		viewer->output_fd = -1;
	if (fds[FROM_FEED].revents)
		take_batch(loop);
}

void *viewer_run(void *state)
{
	struct viewer *viewer = state;
	const struct top_options *options = viewer->live->options;
	uint64_t first_ms = options->uses_screen ? MIN(options->interval_ms, FIRST_INTERVAL_MS)
						 : options->interval_ms;
	struct loop loop = { viewer, options,
			     .browser = { &viewer->live->history, viewer->output,
					  .messages = viewer->messages },
			     .interval_end_ns = viewer->live->began_ns + first_ms * NS_PER_MS };

	guard_this_thread();
	browser_start(&loop.browser);
	while (!loop.batch.is_last)
		take_turn(&loop);
	screen_give_back(viewer->screen);
	browser_release(&loop.browser);
	free(loop.batch.records.data);
	return NULL;
}
