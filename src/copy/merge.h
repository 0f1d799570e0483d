/* Works out what changes do to the project as it is now. Nothing here alters it. */
#pragma once

#include "copy/change.h"
#include "copy/copy.h"

struct conflict {
	const char *path;
	const char *reason;
};

struct merge {
	struct copy *copy;
	/* When the project was first looked at. */
	int64_t started_ns;
	/* Sorted; each `before` is what the project has. Of no use after a conflict. */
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

/* Fails if a file that a step would replace has been saved since `started_ns`. */
int merge_check_fresh(const struct merge *merge, struct error *err);

void merge_conflict(struct merge *merge, const char *path, const char *reason);

/* The file or link that the project has at `path`; a directory counts as nothing. */
int merge_current(const struct merge *merge, const char *path, struct version *current,
		  struct error *err);
