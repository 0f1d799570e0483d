/* Works out what changes do to the project as it is now. Nothing here alters it. */
#pragma once

#include "snapshot/change.h"
#include "snapshot/snapshot.h"

struct conflict {
	const char *path;
	const char *reason;
	/* The steps leave both versions in the project, for the user to settle. */
	bool marked;
};

struct merge {
	const struct side *project;
	/* When the project was first looked at. */
	int64_t started_ns;
	/* Unless NULL, conflicts are marked, and this names the side that the changes come from. */
	const char *label;

	/* Sorted; each `before` is what the project has. Of no use if merge_is_blocked(). */
	change_list steps;
	LIST(struct conflict) conflicts;
};

/* `changes` is sorted. */
int merge_changes(struct merge *merge, const change_list *changes, struct error *err);

/*
 * Gives `current` the change of a file or link. Returns 1 with `merged` set, or 0 after adding a
 * conflict.
 */
int merge_file(struct merge *merge, const struct change *change, const struct version *current,
	       struct version *merged, struct error *err);

void merge_conflict(struct merge *merge, const char *path, const char *reason);
/* Whether there is a conflict that is not marked. */
bool merge_is_blocked(const struct merge *merge);
/* Says each conflict. */
void merge_report(struct merge *merge);
