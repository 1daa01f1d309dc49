/* progress.c: one line on a terminal that says how far a long read has come. */
#include "common/progress.h"

#include "common/clock.h"
#include "common/message.h"

#include <inttypes.h>
#include <unistd.h>

#define QUIET_MS    500
#define INTERVAL_MS 100
#define LINE_WIDTH  32

static uint64_t now_ms(void)
{
	return monotonic_ns() / NS_PER_MS;
}

/* The cursor goes back to the margin, so that a message simply covers the line. */
static void show(const char *text)
{
	fprintf(stderr, "%-*s\r", LINE_WIDTH, text);
}

void progress_start(struct progress *progress)
{
	*progress = (struct progress){ .enabled = verbosity >= 0 && isatty(STDERR_FILENO),
				       .next_ms = now_ms() + QUIET_MS };
}

void progress_update(struct progress *progress, uint64_t bytes, uint64_t total)
{
	char text[2 * LINE_WIDTH];

	if (!progress->enabled || now_ms() < progress->next_ms)
		return;
	if (total && bytes <= total)
		snprintf(text, sizeof(text), "reading: %" PRIu64 "%% of %" PRIu64 " MiB",
			 100 * bytes / total, total >> 20);
	else
		snprintf(text, sizeof(text), "reading: %" PRIu64 " MiB", bytes >> 20);
	show(text);
	progress->shown = true;
	progress->next_ms = now_ms() + INTERVAL_MS;
}

void progress_clear(struct progress *progress)
{
	if (progress->shown)
		show("");
	progress->shown = false;
}
