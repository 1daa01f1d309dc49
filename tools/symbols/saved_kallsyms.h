/* saved_kallsyms.h: keep the running kernel's own symbols, which last for a boot, for later runs.
 * Reading kallsyms takes longer than a short recording, or a report on one. */
#ifndef TOOL_SYMBOLS_SAVED_KALLSYMS_H
#define TOOL_SYMBOLS_SAVED_KALLSYMS_H

#include "symbols/symtab.h"

/* `folder` is a cache, or NULL for none. The caller must know that the kernel does not hide its
 * addresses now. Returns false if there is no table of this boot. */
bool saved_kallsyms_map(struct symtab *core, const char *folder);
/* The table is finished, and no symbol has been given its `name`. */
void saved_kallsyms_write(const struct symtab *core, const char *folder);

#endif
