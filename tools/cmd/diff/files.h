/* files.h: which file of the old recording is which of the new, under whatever name. */
#ifndef TOOL_CMD_DIFF_FILES_H
#define TOOL_CMD_DIFF_FILES_H

#include "cmd/diff/diff.h"

/* What one recording has at one path, or all its JIT code. */
struct file {
	enum side side;
	const struct name *path, *short_name;
	struct build_id id; /* none if there were several */
	bool is_elf;
	bool is_program; /* of the heaviest thread */
	struct file *partner;
	/* For those who use the pairs: */
	bool is_selected, has_merged_functions;
};

/* Starts as zeros. */
struct files {
	struct file **items;
	size_t count;
	struct map by_dso, by_path;
};

/* For finished profiles. */
void files_pair(struct files *files, struct diff *diff);
void files_release(struct files *files);

/* The one that stands for the pair: the new, if there is one. NULL for NULL. */
struct file *files_find(const struct files *files, const struct dso *dso);
/* Whether an address means the same code wherever the file is met. */
bool is_one_build(const struct file *file);
/* What the kernel calls a thread that runs it. */
const struct name *comm_of_file(const struct file *file, struct map *names);

#endif
