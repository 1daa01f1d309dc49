/* files.h: whole files. The calls show their own errors, and return 0 or the exit status. */
#ifndef TOOL_FILES_H
#define TOOL_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

/* Gives the text without a byte-order mark. Free it. */
int read_text_file(const char *path, char **text);
/* Makes the folders that lead to the file. */
int write_file(const char *path, const void *bytes, size_t size);
/* The same, but readers see either the old file or all of the new one. */
int replace_file(const char *path, const void *bytes, size_t size);

/* Whether the descriptor is open on this very file. */
bool is_open_on(int fd, const struct stat *file);

#endif
