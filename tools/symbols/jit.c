/* jit.c: find a process's JIT map and jitdump file, and tell them from those of another process
 * with its pid. */
#include "symbols/jit.h"

#include "common/memory.h"
#include "common/message.h"
#include "symbols/process_files.h"
#include "symbols/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#define MAP_FOLDER   "/tmp"
#define MAP_NAME     "perf-%d.map"
#define DUMP_PATTERN "jit-[0-9]*.dump"
/* File times come from a clock that lags by up to a tick. */
#define FILE_TIME_LAG_NS 20000000

struct jit {
	struct jit *previous;
	int32_t pid;
	bool is_new;	    /* its process began during the recording */
	bool has_successor; /* a later one with its pid may have written to its files */
	bool is_wanted;	    /* during a sweep */
	const struct name *dump_path;
	/* What was reached while the process lived. It outlasts a container. */
	bool was_seen;
	struct timespec start;
	int32_t own_pid;
	int map_folder, dump; /* or -1 */
};

/* Keys of dsos->jits, beside a pid. FOLDER_USER has the inode of a map's folder added to it. */
enum { LATEST_DSO, BEGUN_SINCE, FORESEEN, FOLDER_USER };

static bool is_before(struct timespec a, struct timespec b, long by_ns)
{
	return (double)(b.tv_sec - a.tv_sec) * 1e9 + (double)(b.tv_nsec - a.tv_nsec) >
	       (double)by_ns;
}

/* Whether the pid still means the recorded process. */
static bool is_alive(const struct dsos *dsos, const struct jit *jit, struct timespec *start)
{
	struct timespec written = dsos->origin->written;

	return !*dsos->settings->symfs && !jit->has_successor &&
	       process_start_time(jit->pid, start) &&
	       !(written.tv_sec && is_before(written, *start, 0));
}

static bool is_our_map_folder(int folder)
{
	struct stat ours, theirs;

	return !lstat(MAP_FOLDER, &ours) && !fstat(folder, &theirs) &&
	       ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

/* Processes in different pid namespaces may have one pid and one /tmp, and so one map. */
static void claim_map(struct dsos *dsos, struct jit *jit)
{
	struct stat folder;

	if (jit->map_folder < 0 || fstat(jit->map_folder, &folder))
		return;

	uint64_t key = (uint64_t)folder.st_dev << 32 | (uint32_t)jit->own_pid;
	struct jit *earlier = map_get(&dsos->jits, key, FOLDER_USER + folder.st_ino);

	if (earlier)
		earlier->has_successor = true;
	map_put(&dsos->jits, key, FOLDER_USER + folder.st_ino, jit);
}

static void reach_process(struct dsos *dsos, struct jit *jit)
{
	struct timespec start;

	if (!is_alive(dsos, jit, &start))
		return;
	if (!jit->was_seen) {
		jit->was_seen = true;
		jit->start = start;
		jit->map_folder = process_find(jit->pid, MAP_FOLDER);
		if (jit->map_folder >= 0)
			jit->own_pid = process_own_pid(jit->pid) ?: jit->pid;
		claim_map(dsos, jit);
		/* Descriptors are few, and most processes need none. */
		if (jit->map_folder >= 0 && is_our_map_folder(jit->map_folder)) {
			close(jit->map_folder);
			jit->map_folder = -1;
		}
	}
	if (is_before(jit->start, start, FILE_TIME_LAG_NS))
		jit->has_successor = true;
	else if (jit->dump_path && jit->dump < 0)
		jit->dump = process_open(jit->pid, jit->dump_path->text);
}

/* The one that the pid's next dso will have. */
static struct jit *next_jit(struct dsos *dsos, int32_t pid)
{
	struct jit *jit = map_get(&dsos->jits, pid, FORESEEN);

	if (!jit) {
		jit = xcalloc(1, sizeof(*jit));
		*jit = (struct jit){ dsos->last_jit, pid, .own_pid = pid, .map_folder = -1,
				     .dump = -1 };
		dsos->last_jit = jit;
		map_put(&dsos->jits, pid, FORESEEN, jit);
	}
	return jit;
}

struct dso *jit_dso(struct dsos *dsos, int32_t pid)
{
	struct dso *earlier = map_get(&dsos->jits, pid, LATEST_DSO);
	bool is_new = map_get(&dsos->jits, pid, BEGUN_SINCE);

	if (earlier && !is_new)
		return earlier;

	struct file_identity identity = { .generation =
						  earlier ? earlier->identity.generation + 1 : 0 };
	char *path = xasprintf(MAP_FOLDER "/" MAP_NAME, pid);
	struct dso *dso = dsos_get(dsos, DSO_JIT, path, &identity);

	free(path);
	if (earlier)
		earlier->jit->has_successor = true;
	dso->pid = pid;
	dso->jit = next_jit(dsos, pid);
	dso->jit->is_new = is_new;
	map_remove(&dsos->jits, pid, FORESEEN);
	map_put(&dsos->jits, pid, LATEST_DSO, dso);
	if (is_new)
		map_remove(&dsos->jits, pid, BEGUN_SINCE);
	if (dsos->origin->began.tv_sec)
		reach_process(dsos, dso->jit);
	return dso;
}

void jit_begin_process(struct dsos *dsos, int32_t pid)
{
	map_put(&dsos->jits, pid, BEGUN_SINCE, dsos);
}

static bool has_name(const char *path, const char *pattern)
{
	return *path == '/' && !fnmatch(pattern, strrchr(path, '/') + 1, 0);
}

void jit_notice_file(struct dsos *dsos, int32_t pid, const char *path)
{
	if (!has_name(path, DUMP_PATTERN))
		return;

	struct jit *jit = jit_dso(dsos, pid)->jit;

	jit->dump_path = jit->dump_path ?: name_of(dsos->names, path);
}

void jit_foresee(struct dsos *dsos, int32_t pid, const char *path)
{
	if (path && !has_name(path, DUMP_PATTERN))
		return;

	const struct dso *dso = map_get(&dsos->jits, pid, LATEST_DSO);
	struct jit *jit = dso ? dso->jit : next_jit(dsos, pid);

	if (path && !jit->dump_path)
		jit->dump_path = name_of(dsos->names, path);
	if (path || !jit->was_seen)
		reach_process(dsos, jit);
}

bool jit_is_injected(const char *path)
{
	return has_name(path, "jitted-[0-9]*-[0-9]*.so");
}

/* Why the file may be another process's, or NULL. */
static const char *doubt_about(const struct dsos *dsos, const struct dso *dso, int fd)
{
	const struct origin *origin = dsos->origin;
	const struct jit *jit = dso->jit;
	struct stat status;

	if (*dsos->settings->symfs || fstat(fd, &status))
		return NULL;
	if (jit->has_successor)
		return "a later process had the same pid";
	if ((jit->was_seen && is_before(status.st_mtim, jit->start, FILE_TIME_LAG_NS)) ||
	    (jit->is_new && is_before(status.st_mtim, origin->began, FILE_TIME_LAG_NS)))
		return "it is older than the process";
	if (!jit->was_seen && origin->written.tv_sec &&
	    is_before(origin->written, status.st_mtim, 0))
		return "it has changed since the recording, and the process has ended";
	return NULL;
}

static int open_ours(const struct dsos *dsos, const char *path)
{
	char *whole = xasprintf("%s%s", dsos->settings->symfs, path);
	/* Anybody can plant a link in /tmp. */
	int fd = open_plain_file(whole, O_NOFOLLOW);

	free(whole);
	return fd;
}

/* `fd` is what opening `path` gave. Returns false if there was neither a file nor a warning. */
static bool read_names(const struct dsos *dsos, struct dso *dso, int fd, const char *path,
		       bool (*read_file)(struct symtab *symtab, FILE *file))
{
	if (fd < 0 && errno == ENOENT)
		return false;
	if (fd < 0) {
		dso->is_explained = true;
		warning("no symbols from %s: %s", path,
			errno == ELOOP	   ? "it is a symbolic link; put the file itself there"
			: errno == ENOEXEC ? "it is no plain file"
					   : strerror(errno));
		return true;
	}

	const char *doubt = doubt_about(dsos, dso, fd);
	FILE *file = allocated(fdopen(fd, "r"));

	rewind(file);
	if (doubt) {
		dso->is_explained = true;
		warning("no symbols from %s: %s", path, doubt);
		hint("record again; or if the file is the right one, read it with --symfs /");
	} else if (!read_file(&dso->symtab, file)) {
		warning("cannot read all of %s: %s", path, strerror(errno));
	}
	fclose(file);
	return true;
}

static bool read_map(const struct dsos *dsos, struct dso *dso)
{
	const struct jit *jit = dso->jit;
	char *path = xasprintf(MAP_FOLDER "/" MAP_NAME, jit->own_pid);
	int fd = jit->map_folder < 0 ? open_ours(dsos, path)
				     : open_plain_below(jit->map_folder, strrchr(path, '/'));
	bool is_there = read_names(dsos, dso, fd, path, symtab_read_jit_map);

	free(path);
	return is_there;
}

static bool read_dump(const struct dsos *dsos, struct dso *dso)
{
	const struct jit *jit = dso->jit;
	const char *path = jit->dump_path->text;

	/* A container's path means another file here. */
	if (jit->dump < 0 && jit->map_folder >= 0)
		return false;
	return read_names(dsos, dso,
			  jit->dump < 0 ? open_ours(dsos, path)
					: fcntl(jit->dump, F_DUPFD_CLOEXEC, 0),
			  path, symtab_read_jitdump);
}

void jit_load(struct dsos *dsos, struct dso *dso)
{
	const struct name *dump_path = dso->jit->dump_path;

	reach_process(dsos, dso->jit);
	/* Code is compiled again into the same memory, and the later entry is then the true one. */
	dso->symtab.ranks_decide = true;

	bool has_map = read_map(dsos, dso);

	if ((dump_path && read_dump(dsos, dso)) || has_map)
		return;
	dso->is_explained = true;
	warning("no symbols for the JIT code of process %d: there is no %s", dso->pid,
		(dump_path ?: dso->path)->text);
	if (!dump_path)
		hint("run node with --perf-basic-prof, java with -XX:+UnlockDiagnosticVMOptions "
		     "-XX:+DumpPerfMapAtExit, or .NET with DOTNET_PerfMapEnabled=1");
}

static void free_unwanted(struct dsos *dsos)
{
	for (struct jit **link = &dsos->last_jit, *jit; (jit = *link);) {
		if (jit->is_wanted) {
			jit->is_wanted = false;
			if (jit->dump_path)
				jit->dump_path = name_of(dsos->names, jit->dump_path->text);
			link = &jit->previous;
			continue;
		}
		*link = jit->previous;
		if (jit->map_folder >= 0)
			close(jit->map_folder);
		if (jit->dump >= 0)
			close(jit->dump);
		free(jit);
	}
}

static bool stays(const struct map_slot *slot, const struct map *processes)
{
	if (slot->b >= FOLDER_USER)
		return ((const struct jit *)slot->value)->is_wanted;
	/* A child may still map it, and the pid's next dso must then be another. */
	return map_get(processes, slot->a, 0) ||
	       (slot->b == LATEST_DSO && ((const struct dso *)slot->value)->is_wanted);
}

void jit_sweep(struct dsos *dsos, const struct map *dsos_by_path, const struct map *processes)
{
	struct map all = dsos->jits;

	for (size_t i = 0; i < all.capacity; i++) {
		const struct map_slot *slot = &all.slots[i];

		if (slot->value && slot->b == LATEST_DSO && stays(slot, processes))
			((struct dso *)slot->value)->is_wanted = true;
		if (slot->value && slot->b == FORESEEN && stays(slot, processes))
			((struct jit *)slot->value)->is_wanted = true;
	}
	for (size_t i = 0; i < dsos_by_path->capacity; i++)
		for (struct dso *dso = dsos_by_path->slots[i].value; dso; dso = dso->next_of_path)
			if (dso->jit && dso->is_wanted)
				dso->jit->is_wanted = true;
	dsos->jits = (struct map){ 0 };
	for (size_t i = 0; i < all.capacity; i++)
		if (all.slots[i].value && stays(&all.slots[i], processes))
			map_put(&dsos->jits, all.slots[i].a, all.slots[i].b, all.slots[i].value);
	map_clear(&all, NULL);
	free_unwanted(dsos);
}

void jit_release(struct dsos *dsos)
{
	free_unwanted(dsos);
	map_clear(&dsos->jits, NULL);
}
