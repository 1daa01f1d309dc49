/* thread.h: threads that work beside the main one. */
#ifndef TOOL_THREAD_H
#define TOOL_THREAD_H

#include <pthread.h>

/* The thread takes no signals, which are all the main one's. Returns 0 or -errno. */
int thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument);

#endif
