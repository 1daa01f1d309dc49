/* jit.h: the code that processes compile as they run, and the files in which they name it. */
#ifndef TOOL_SYMBOLS_JIT_H
#define TOOL_SYMBOLS_JIT_H

#include "symbols/dso.h"

/* The one dso for all such code of the process that has this pid now. */
struct dso *jit_dso(struct dsos *dsos, int32_t pid);
/* From now on the pid means another process, or another program. */
void jit_begin_process(struct dsos *dsos, int32_t pid);
/* A process announces its jitdump file by mapping it. Any other path is passed over. */
void jit_notice_file(struct dsos *dsos, int32_t pid, const char *path);
/* While recording: reaches the process's files ahead of the record's turn, by which it may be gone.
 * `path` is that of a mapped file, or NULL for anonymous code. */
void jit_foresee(struct dsos *dsos, int32_t pid, const char *path);
/* Whether the path is of a file that `perf inject --jit` made. */
bool jit_is_injected(const char *path);

/* Fills the dso's table from the files that are this process's own, or warns. */
void jit_load(struct dsos *dsos, struct dso *dso);
/* For system_sweep(), once the mapped dsos are wanted: frees what only the others need, and what is
 * known of pids that are not keys of `processes`. */
void jit_sweep(struct dsos *dsos, const struct map *dsos_by_path, const struct map *processes);
void jit_release(struct dsos *dsos);

#endif
