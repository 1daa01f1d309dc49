/* cgroups.c: which event -G confines to which cgroup. */
#include "target/cgroups.h"

#include "common/memory.h"
#include "common/message.h"

#include <errno.h>
#include <mntent.h>
#include <string.h>
#include <sys/stat.h>

void cgroups_add(struct cgroups *cgroups, const char *names, size_t spec_count)
{
	do {
		int length = (int)strcspn(names, ",");

		APPEND(cgroups->names, cgroups->name_count) = xasprintf("%.*s", length, names);
		names += length;
	} while (*names++);
	cgroups->spec_count = spec_count;
}

/* The perf_event controller is in the unified hierarchy unless an old-style one has taken it. */
static char *find_hierarchy(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char *found = NULL;

	for (const struct mntent *mount; mounts && (mount = getmntent(mounts));) {
		bool owns = !strcmp(mount->mnt_type, "cgroup") && hasmntopt(mount, "perf_event");

		if (owns || (!found && !strcmp(mount->mnt_type, "cgroup2"))) {
			free(found);
			found = xstrdup(mount->mnt_dir);
		}
		if (owns)
			break;
	}
	if (mounts)
		endmntent(mounts);
	return found;
}

static bool is_same_text(const struct evspec_event *a, const struct evspec_event *b)
{
	return evspec_event_source(a) == evspec_event_source(b) &&
	       evspec_event_span(a).start == evspec_event_span(b).start;
}

/* Names go to events as the user wrote them, so all the parts of one get the same. */
static int name_events(struct cgroups *cgroups, const struct evspec_list *list)
{
	const struct evspec_event **written = NULL;
	size_t count = 0;

	for (size_t i = 0; i < cgroups->event_count; i++) {
		const struct evspec_event *event = evspec_list_get(list, i);
		size_t place = 0;

		if (cgroups->spec_count && evspec_event_source(event) >= cgroups->spec_count)
			continue;
		if (cgroups->name_count == 1) {
			cgroups->event_names[i] = cgroups->names[0];
			continue;
		}
		if (evspec_event_flags(event) & EVSPEC_FLAG_ADDED)
			event = evspec_list_get(list, i + 1);
		while (place < count && !is_same_text(written[place], event))
			place++;
		if (place == cgroups->name_count)
			continue;
		if (place == count)
			written = grow_for_one(written, count, sizeof(void *)), count++;
		written[place] = event;
		cgroups->event_names[i] = cgroups->names[place];
	}
	free(written);
	if (cgroups->name_count > 1 && count < cgroups->name_count)
		return fail_usage("-G names %zu cgroups, one for each event before it, but there "
				  "%s only %zu",
				  cgroups->name_count, count == 1 ? "is" : "are", count);
	return 0;
}

static int find_folder(const char *hierarchy, const char *name, char **path)
{
	size_t length = strlen(hierarchy);
	struct stat info;

	if (!strncmp(name, hierarchy, length) && (!name[length] || name[length] == '/'))
		*path = xstrdup(name);
	else
		*path = xasprintf("%s/%s", hierarchy, name + (name[0] == '/'));
	if (stat(*path, &info))
		return fail("no cgroup '%s': %s: %s", name, *path, strerror(errno));
	return S_ISDIR(info.st_mode) ? 0 : fail("no cgroup '%s': %s is a file", name, *path);
}

static void forget_events(struct cgroups *cgroups)
{
	for (size_t i = 0; i < cgroups->event_count; i++)
		free(cgroups->paths[i]);
	free(cgroups->paths);
	free(cgroups->event_names);
}

int cgroups_assign(struct cgroups *cgroups, const struct evspec_list *list)
{
	if (!cgroups->name_count)
		return 0;
	forget_events(cgroups);
	cgroups->event_count = evspec_list_count(list);
	cgroups->paths = xcalloc(cgroups->event_count + 1, sizeof(char *));
	cgroups->event_names = xcalloc(cgroups->event_count + 1, sizeof(char *));

	int status = name_events(cgroups, list);

	if (status)
		return status;

	char *hierarchy = find_hierarchy();

	if (!hierarchy)
		return fail(
			"-G needs a mounted cgroup2, or a cgroup with the perf_event controller");
	for (size_t i = 0; !status && i < cgroups->event_count; i++) {
		if (cgroups->event_names[i] && *cgroups->event_names[i])
			status =
				find_folder(hierarchy, cgroups->event_names[i], &cgroups->paths[i]);
		else
			cgroups->event_names[i] = NULL;
	}
	free(hierarchy);
	return status;
}

void cgroups_clear(struct cgroups *cgroups)
{
	forget_events(cgroups);
	for (size_t i = 0; i < cgroups->name_count; i++)
		free(cgroups->names[i]);
	free(cgroups->names);
}
