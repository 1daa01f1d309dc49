/* output.c: write a view whole or not at all, and never over a recording. */
#include "profile/views/output.h"

#include "common/files.h"
#include "common/memory.h"
#include "common/message.h"
#include "perfdata/protect.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Opening /dev/stdout anew would empty the file that the shell is adding to. */
static bool is_standard_output(const char *path)
{
	struct stat file;

	return !strcmp(path, "-") || (!stat(path, &file) && is_open_on(STDOUT_FILENO, &file));
}

int view_output_check(const char *path, const char *input)
{
	struct stat from, to;

	if (!strcmp(path, "-"))
		return 0;
	if (!(strcmp(input, "-") ? stat(input, &from) : fstat(STDIN_FILENO, &from)) &&
	    !stat(path, &to) && S_ISREG(to.st_mode) && from.st_dev == to.st_dev &&
	    from.st_ino == to.st_ino)
		return fail_usage("%s is the recording itself, and would be lost", path);
	if (refuse_recording_as_output(path))
		return EXIT_USAGE;
	if (!is_standard_output(path) && access(path, W_OK) && errno != ENOENT)
		return fail("cannot write %s: %s", path, strerror(errno));
	return 0;
}

FILE *view_output_open(struct view_output *output, const char *path)
{
	*output = (struct view_output){ .path = path, .stream = stdout };
	if (!is_standard_output(path))
		output->stream = allocated(open_memstream(&output->bytes, &output->size));
	return output->stream;
}

int view_output_close(struct view_output *output)
{
	if (output->stream == stdout)
		return 0;

	bool failed = ferror(output->stream);

	allocated(fclose(output->stream) || failed ? NULL : output->bytes);

	/* Again, since a long read leaves time for a recorder to take the name. */
	int status = refuse_recording_as_output(output->path)
			     ?: replace_file(output->path, output->bytes, output->size);

	free(output->bytes);
	return status;
}
