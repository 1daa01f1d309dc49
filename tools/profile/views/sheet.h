/* sheet.h: what a table shows: its rows in order, with the numbers of each of its events. */
#ifndef TOOL_PROFILE_VIEWS_SHEET_H
#define TOOL_PROFILE_VIEWS_SHEET_H

#include "profile/views/views.h"

struct entry {
	const struct row *row;
	const struct entry *parent; /* in a hierarchy, the row of the keys before its last */
	size_t rank;		    /* in its level */
	bool is_shown;
	struct {
		struct tally self, total;
	} of[]; /* each event */
};

/* A hierarchy has a level for each key, and any other table one for all. */
struct level {
	struct sort_order order;
	struct rows rows;
	struct entry **by_index; /* of their rows */
	struct entry **entries;	 /* those of one parent are together, the heaviest first */
};

struct sheet {
	const struct table_settings *settings;
	const struct call_tree *const *trees;
	size_t tree_count;
	size_t lead;	      /* the event that orders the rows */
	struct tally *wholes; /* of which each event's shares are shares */
	struct level *levels;
	size_t level_count;
	bool has_twins; /* two functions that are shown have the same text */
};

/* Takes a sheet of zeros but for the settings and the trees. */
void sheet_fill(struct sheet *sheet);
void sheet_release(struct sheet *sheet);

/* The lines above the table. */
void write_summary(const struct sheet *sheet, const struct recording *recording, FILE *out);

#endif
