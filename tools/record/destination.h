/* destination.h: where a recording goes, and what becomes of the one that was there. Calls that
 * return int show their own errors, and return 0 or the exit status. */
#ifndef TOOL_RECORD_DESTINATION_H
#define TOOL_RECORD_DESTINATION_H

#include <pthread.h>
#include <stdbool.h>

struct destination {
	const char *name; /* for messages */
	int fd;
	bool is_stream, is_standard_output;

	char *path;	 /* with links followed */
	char *temporary; /* the file's name until it is published */
	bool is_published;
	int discarded; /* the older .old, while `remover` frees its blocks */
	pthread_t remover;
	bool has_remover;
};

/* `path` is the argument of -o, or NULL. It changes no file that exists. */
int destination_open(struct destination *output, const char *path);
/* Gives the new file its name. An earlier recording becomes NAME.old. */
int destination_publish(struct destination *output);
/* Removes a file that was never published. Returns 0 or -errno. */
int destination_close(struct destination *output);

#endif
