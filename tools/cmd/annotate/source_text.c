/* source_text.c: read each source file once, and hold it against its binary. */
#include "cmd/annotate/source_text.h"

#include "cmd/annotate/checksums.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define SOURCE_BYTES_MAX (256 << 20)

static char *path_for(const struct source_texts *texts, const char *path)
{
	if (!texts->prefix)
		return xstrdup(path);
	path += *path == '/';
	for (uint64_t i = 0; i < texts->strip && strchr(path, '/'); i++)
		path = strchr(path, '/') + 1;
	return xasprintf("%s/%s", texts->prefix, path);
}

/* Returns 0 or an errno. */
static int read_source(struct source_text *text, int fd)
{
	struct stat status;

	if (fstat(fd, &status))
		return errno;
	if (status.st_size > SOURCE_BYTES_MAX)
		return EFBIG;
	text->modified = status.st_mtim;
	text->bytes = xcalloc(status.st_size + 1, 1);

	ssize_t size = read(fd, text->bytes, status.st_size);

	if (size < 0)
		return errno;
	text->size = size;

	const char *end = text->bytes + size;

	for (const char *line = text->bytes + byte_order_mark_length(text->bytes); line < end;) {
		APPEND(text->lines, text->line_count) = line;
		/* As for compilers, a line ends in LF, CR or both. */
		while (line < end && *line != '\n' && *line != '\r')
			line++;
		line += line < end && line[0] == '\r' && line[1] == '\n' ? 2 : line < end;
	}
	return 0;
}

struct source_text *source_text_of(struct source_texts *texts, const struct source_line *line)
{
	struct source_text *text = map_get(&texts->by_file, (uintptr_t)line->file, 0);

	if (text)
		return text;
	text = xcalloc(1, sizeof(*text));
	map_put(&texts->by_file, (uintptr_t)line->file, 0, text);
	text->path = path_for(texts, line->file->path->text);

	int fd = open_plain_file(text->path, 0);

	text->error = fd < 0 ? errno : read_source(text, fd);
	if (fd >= 0)
		close(fd);
	return text;
}

enum source_state source_text_check(struct source_text *text, const struct source_line *line,
				    struct timespec built)
{
	if (text->error)
		return SOURCE_MISSING;

	struct cursor sums = checksums_of_unit(line->unit);

	if (sums.left && !text->sum_is)
		text->sum_is =
			checksum_of(text->bytes, text->size, text->sum) ? SUM_KNOWN : SUM_FAILED;
	if (sums.left && text->sum_is == SUM_KNOWN)
		return memmem(sums.at, sums.left, text->sum, MD5_BYTES) ? SOURCE_SAME
									: SOURCE_CHANGED;
	return is_later(text->modified, built) ? SOURCE_NEWER : SOURCE_SAME;
}

void source_text_add(const struct source_text *text, uint32_t number, struct bytes *out)
{
	if (!number || number > text->line_count)
		return;

	const char *start = text->lines[number - 1] + strspn(text->lines[number - 1], " \t\f");
	char *line = allocated(strndup(start, strcspn(start, "\r\n")));

	for (char *tab = line; (tab = strchr(tab, '\t'));)
		*tab = ' ';
	bytes_add_printable(out, line);
	free(line);
}

static void free_text(void *value)
{
	struct source_text *text = value;

	free(text->path);
	free(text->bytes);
	free(text->lines);
	free(text);
}

void source_texts_release(struct source_texts *texts)
{
	map_clear(&texts->by_file, free_text);
}
