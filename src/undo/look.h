/* The first half of taking a checkpoint: what is in the project, and what of that is left out. */
#pragma once

#include "undo/lists.h"
#include "undo/tracked.h"

struct look {
	const struct side *project;
	/* Its record says what to leave out. It gets the entries. */
	struct moment *moment;
	const entry_list *previous;
	/* Only to compare with, so git is not asked for content. */
	bool passing;

	LIST(struct tracked_files) tracked;
};

/*
 * A version is the previous one where the file has not been touched; else a blob's id that is still
 * to be checked; else the file in the project.
 */
int look_at_project(struct look *look, struct error *err);

/* Whether a file is too large to store. */
bool look_is_too_large(const struct checkpoint *record, const struct stat *status);
