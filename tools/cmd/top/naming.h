/* naming.h: give a system the names of the running machine, whose code comes, goes and changes. */
#ifndef TOOL_CMD_TOP_NAMING_H
#define TOOL_CMD_TOP_NAMING_H

#include "profile/profile.h"

/* From now on it loads the system's dsos. */
struct live_names *live_names_new(struct system *system);
void live_names_free(struct live_names *names);

/* Takes a record of a mapping as soon as it comes, since its process may be gone by its turn. Its
 * time is by CLOCK_MONOTONIC. */
void live_names_see_mapping(struct live_names *names, const struct evspec_record *map);
/* Comes before any of the sample's frames is looked up. */
void live_names_see_sample(struct live_names *names, const struct evspec_sample *sample);

/* The key for an interval's profile. It keeps JIT code apart by address, to be named at the end. */
const void *live_frame_key(const struct frame *frame);

/* An interval ends with these three. After the first, only the second may tell a frame's function.
 * The third comes once no frame and no name of the system is held any more. */
void live_names_refresh(struct live_names *names);
const struct symbol *live_names_function(void *state, const struct node *node);
void live_names_let_go(struct live_names *names);

#endif
