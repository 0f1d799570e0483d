/* An edit on one side follows a file that the other side renamed. */
#pragma once

#include "snapshot/merge.h"

struct renaming {
	struct merge *merge;
	/* Unless NULL, a snapshot that stands for the project as it is now. */
	const entry_list *now;
	/* Adds the files that the project has gained since the changes' `before`. */
	int (*find_added)(void *context, change_list *added, struct error *err);
	void *context;
};

/*
 * Rewrites the sorted `changes` so that they can be merged path by path, or adds conflicts. Git
 * finds the renames, and is asked only if both sides touched a file that one of them removed.
 */
int renames_follow(const struct renaming *renaming, change_list *changes, struct error *err);
