/* tail.c: keep the end of a stream of text, and make it fit to be shown. */
#include "cmd/top/tail.h"

#include "common/memory.h"
#include "common/terminal.h"

#include <evspec/diag.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define TAB_WIDTH 8

static void count_added(struct tail *tail, size_t size)
{
	struct bytes *text = &tail->text;

	tail->total += size;
	text->size += size;
	if (text->size / 2 > TAIL_BYTES) {
		memmove(text->data, text->data + text->size - TAIL_BYTES, TAIL_BYTES);
		text->size = TAIL_BYTES;
	}
}

static ssize_t add(void *state, const char *bytes, size_t size)
{
	struct tail *tail = state;

	memcpy(bytes_room(&tail->text, size), bytes, size);
	count_added(tail, size);
	return (ssize_t)size;
}

FILE *tail_stream(struct tail *tail)
{
	tail->stream = allocated(fopencookie(tail, "w", (cookie_io_functions_t){ .write = add }));
	setvbuf(tail->stream, NULL, _IONBF, 0);
	return tail->stream;
}

ssize_t tail_read(struct tail *tail, int fd)
{
	ssize_t size = read(fd, bytes_room(&tail->text, TAIL_BYTES), TAIL_BYTES);

	if (size > 0)
		count_added(tail, size);
	return size;
}

static void lock(const struct tail *tail, bool locks)
{
	if (tail->stream)
		(locks ? flockfile : funlockfile)(tail->stream);
}

bool tail_is_empty(struct tail *tail)
{
	lock(tail, true);

	bool is_empty = !tail->total;

	lock(tail, false);
	return is_empty;
}

/* The length of a sequence that sets a colour or erases the line, or 0. */
static size_t decoration_length(const char *text)
{
	if (text[0] != '\033' || text[1] != '[')
		return 0;

	size_t end = 2 + strspn(text + 2, "0123456789;:");

	return text[end] == 'm' || text[end] == 'K' ? end + 1 : 0;
}

/* Returns where the next starts. A NUL follows `end`. */
static const char *take_line(const char *at, const char *end, struct bytes *line)
{
	size_t since_tab = 0;

	for (line->size = 0; at < end && *at != '\n'; at += decoration_length(at) ?: 1) {
		if (*at == '\t') {
			size_t width = width_of(bytes_text(line) + since_tab);

			bytes_add_padded(line, "", 0, TAB_WIDTH - width % TAB_WIDTH, ' ');
			since_tab = line->size;
		} else if (*at == '\r' && at[1] && at[1] != '\n') {
			/* A line of progress writes over itself. */
			line->size = since_tab = 0;
		} else if (*at && *at != '\r' && !decoration_length(at)) {
			bytes_add_char(line, *at);
		}
	}
	return at + 1;
}

void tail_write(struct tail *tail, FILE *out)
{
	struct bytes line = { 0 }, shown = { 0 };

	lock(tail, true);

	const char *end = bytes_text(&tail->text) + tail->text.size;
	const char *at = end - MIN(tail->text.size, TAIL_BYTES);

	if (tail->total > TAIL_BYTES) {
		const char *first_end = memchr(at, '\n', end - at - 1);

		at = first_end ? first_end + 1 : at;
		fprintf(out, "[the first %" PRIu64 " bytes were not kept]\n",
			tail->total - (end - at));
	}
	while (at < end) {
		at = take_line(at, end, &line);
		shown.size = 0;
		bytes_add_printable(&shown, bytes_text(&line));
		fprintf(out, "%s\n", bytes_text(&shown));
	}
	lock(tail, false);
	free(line.data);
	free(shown.data);
}

void tail_release(struct tail *tail)
{
	if (tail->stream)
		fclose(tail->stream);
	free(tail->text.data);
}
