/* address_keys.h: the sort keys that tell the instructions or lines of one function apart. */
#ifndef TOOL_PROFILE_ADDRESS_KEYS_H
#define TOOL_PROFILE_ADDRESS_KEYS_H

#include "profile/profile.h"

/* As a sort key's `value` and `text`. */
uint64_t srcline_value(const struct node *node);
char *srcline_text(const struct node *node);
uint64_t srcfile_value(const struct node *node);
char *srcfile_text(const struct node *node);
uint64_t symoff_value(const struct node *node);
char *symoff_text(const struct node *node);

#endif
