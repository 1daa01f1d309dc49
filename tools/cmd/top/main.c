/* main.c: evsel-tool top, which shows where the samples of the last seconds fall. This thread
 * captures them. */
#include "capture/capture.h"
#include "cmd/top/guard.h"
#include "cmd/top/viewer.h"
#include "commands.h"
#include "common/message.h"
#include "common/thread.h"
#include "symbols/sweep.h"
#include "target/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

/* The longest that a key to quit, or the end of an interval, waits for a round. */
#define ROUND_MS 50
/* What the command may write while it ends, when nobody reads. */
#define OUTPUT_PIPE_BYTES (1 << 20)

struct top {
	const struct top_options *options;
	struct capture capture;
	struct feed feed;
	struct live live;
	struct screen *screen;
	uint64_t next_sweep_ns;
	/* With the screen: */
	int command_streams[3], output_fd; /* or -1 */
	struct tail output, messages;
};

static struct gaps gaps_so_far(const struct capture *capture)
{
	const struct record_stats *stats = &capture->stats;
	struct gaps gaps = capture_gaps(capture);

	if (stats->lost)
		gaps_add(&gaps, GAP_LOST_SAMPLES, stats->lost);
	if (stats->dropped)
		gaps_add(&gaps, GAP_DROPPED_SAMPLES, stats->dropped);
	if (stats->throttles)
		gaps_add(&gaps, GAP_THROTTLED, stats->throttles);
	return gaps;
}

static int add(void *state, const char *records, size_t size)
{
	feed_add(&((struct top *)state)->feed, records, size);
	return 0;
}

static int end_round(void *state)
{
	struct top *top = state;

	feed_end_round(&top->feed, gaps_so_far(&top->capture), false);
	return 0;
}

static int before_wait(void *state, struct capture_wait *wait)
{
	struct top *top = state;

	while (!wait->stops) {
		/* The viewer may be waiting for a reader that has stopped. */
		if (!top->options->uses_screen)
			guard_obey();
		if (!feed_is_full(&top->feed) || top->feed.is_closed)
			break;
		/* The kernel counts what it loses meanwhile. */
		wait->stops = target_wait(top->capture.target, NULL, 0, ROUND_MS) != TARGET_RUNNING;
	}
	if (monotonic_ns() >= top->next_sweep_ns) {
		capture_sweep(&top->capture);
		top->next_sweep_ns = monotonic_ns() + (uint64_t)SWEEP_MS * NS_PER_MS;
	}
	wait->timeout_ms = MIN(wait->timeout_ms, ROUND_MS);
	wait->stops |= top->feed.is_closed;
	return 0;
}

/* The command gets none of the streams that lead to the screen. */
static int divert_command(struct top *top)
{
	int *streams = top->command_streams, ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return fail("cannot make a pipe: %s", strerror(errno));
	top->output_fd = ends[0];
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	fcntl(ends[0], F_SETPIPE_SZ, OUTPUT_PIPE_BYTES);
	streams[STDOUT_FILENO] = ends[1];
	if ((isatty(STDERR_FILENO) &&
	     (streams[STDERR_FILENO] = fcntl(ends[1], F_DUPFD_CLOEXEC, 0)) < 0) ||
	    (isatty(STDIN_FILENO) &&
	     (streams[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC)) < 0))
		return fail("cannot keep the command off the screen: %s", strerror(errno));
	return 0;
}

static void show_output(struct top *top)
{
	/* What has left the command's session could go on writing for good. */
	for (int i = 0; i <= OUTPUT_PIPE_BYTES / TAIL_BYTES; i++)
		tail_read(&top->output, top->output_fd);
	tail_write(&top->output, stdout);
	fflush(stdout);
	if (top->output.total > TAIL_BYTES)
		hint("to keep all of the command's output, run it as sh -c 'COMMAND >FILE'");
}

static int finish(struct top *top, const struct viewer *viewer, int error)
{
	struct capture *capture = &top->capture;
	struct gaps gaps = capture_gaps(capture);

	tail_write(&top->messages, stderr);
	if (top->feed.is_closed)
		target_dismiss_command(capture->target);

	int command_status = target_finish(capture->target);

	if (top->output_fd >= 0)
		show_output(top);
	/* The screen is gone, and the user may not have seen its end. */
	if (top->options->uses_screen && !top->feed.is_closed)
		viewer_print(viewer);

	int status = selection_finish(top->options->selection);

	record_stats_warn(&capture->stats, evspec_rings_bytes(capture->rings), false);
	gaps_warn(&gaps, "the profile");
	if (error || viewer->has_failed)
		return EXIT_FAILURE;
	return status ?: command_status;
}

/* A reader that has stalled must not keep a signal from ending us. */
static void wait_for_viewer(const struct top *top, pthread_t thread)
{
	for (;;) {
		struct timespec deadline = { .tv_sec = time(NULL) + 2 };

		if (pthread_timedjoin_np(thread, NULL, &deadline) != ETIMEDOUT)
			return;
		if (top->options->uses_screen)
			continue;
		guard_obey();
		if (signals_interruption() &&
		    !poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT, 0 }, 1, 0)) {
			int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

			dup2(nowhere, STDOUT_FILENO);
			close(nowhere);
			pthread_kill(thread, SIGWINCH);
		}
	}
}

static int watch(struct top *top)
{
	struct viewer viewer = { &top->feed,	 &top->live,   top->screen,
				 top->output_fd, &top->output, .messages = &top->messages };
	struct capture *capture = &top->capture;
	pthread_t thread;

	if (top->options->uses_screen && isatty(STDERR_FILENO))
		messages_divert(tail_stream(&top->messages));
	top->live.began_ns = monotonic_ns();

	int error = thread_start(&thread, viewer_run, &viewer);

	if (error) {
		messages_divert(NULL);
		return fail("cannot start a thread: %s", strerror(-error));
	}
	error = capture_stop(capture, capture_run(capture, before_wait))
			?: capture_drain_rest(capture);
	feed_end_round(&top->feed, gaps_so_far(capture), true);
	wait_for_viewer(top, thread);
	messages_divert(NULL);
	return finish(top, &viewer, error);
}

static int open_and_watch(struct top *top, struct events *events)
{
	struct target *target = top->options->target;
	int status = 0;

	if (top->options->uses_screen && target_has_command(target))
		status = divert_command(top);
	target_detach_command(target, top->command_streams);
	if (status || (status = capture_open(&top->capture, events, target,
					     (struct sink){ add, end_round, top })))
		return status;
	guard_arm(target_command_session(target));
	status = live_init(&top->live, top->options, events);
	if (!status) {
		capture_describe_kernel(&top->capture);
		status = capture_describe_tasks(&top->capture)
				 ?: target_start(target, events->counters) ?: watch(top);
	}
	live_release(&top->live);
	return status;
}

static int run(const struct top_options *options, struct screen *screen)
{
	struct top top = { options, .screen = screen, .command_streams = { -1, -1, -1 },
			   .output_fd = -1 };
	struct target *target = options->target;
	struct events events = { 0 };

	/* As in perf, -t means those threads and no others. */
	if (target_is_threads(target) && !target_inherit_is_chosen(target))
		target_stop_inheriting(target);

	int status = feed_init(&top.feed)
			     ?: events_prepare(&events, options->selection, &options->capture, target)
			     ?: open_and_watch(&top, &events);

	capture_close(&top.capture);
	events_clear(&events);
	feed_release(&top.feed);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (top.command_streams[fd] >= 0)
			close(top.command_streams[fd]);
	if (top.output_fd >= 0)
		close(top.output_fd);
	tail_release(&top.output);
	tail_release(&top.messages);
	return status;
}

int cmd_top(int argc, char **argv)
{
	struct top_options options = { .target = target_new() };
	struct screen *screen = NULL;
	int status;

	options.selection = selection_new(SELECT_FOR_SAMPLING);
	if (top_parse(&options, argc, argv, &status))
		status = guard_start(options.uses_screen, &screen) ?: run(&options, screen);
	target_free(options.target);
	if (screen)
		guard_end();
	selection_free(options.selection);
	sample_selection_release(&options.chosen);
	return status;
}
