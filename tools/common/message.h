/* message.h: the tool's own messages. All go to standard error, with control characters escaped. */
#ifndef TOOL_MESSAGE_H
#define TOOL_MESSAGE_H

#include <evspec/diag.h>
#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2

/* -1 under -q, which hides notes but not warnings; 1 and up under -v. */
extern int verbosity;

/* "error: ...". They return the exit status: EXIT_FAILURE and EXIT_USAGE. */
int fail(const char *format, ...) EVSPEC_PRINTF(1, 2);
int fail_usage(const char *format, ...) EVSPEC_PRINTF(1, 2);

void hint(const char *format, ...) EVSPEC_PRINTF(1, 2);
void warning(const char *format, ...) EVSPEC_PRINTF(1, 2);
void note(const char *format, ...) EVSPEC_PRINTF(1, 2);

/* Drops the calling thread's messages of the kinds above, or ends that. Returns how it was. */
bool messages_mute(bool mutes);
/* Sends all messages to `stream`, or with NULL to standard error again. */
void messages_divert(FILE *stream);

void show_diag(const struct evspec_diag *diag);
/* EXIT_USAGE if the user's text is at fault, else EXIT_FAILURE. */
int status_of_diag(const struct evspec_diag *diag);
/* Shows an error, frees it and returns its exit status. */
int fail_with_diag(struct evspec_diag *diag);

/* True on a terminal, unless NO_COLOR or TERM=dumb says otherwise. */
bool wants_colour(FILE *stream);

#endif
