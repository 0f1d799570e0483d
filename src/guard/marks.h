/*
 * Both sides share git's index. When the sandbox stages or checks out a version that stays pending,
 * the host's file is older than its entry, and `commit -a` there would record a revert. So the
 * entry is marked in the host's index, and the sandbox is shown an index without the mark.
 *
 * The mark is the status of the host's file, by which git takes that for unchanged until the user
 * edits it. Where the host has no file, and for a submodule, it is the skip-worktree bit.
 */
#pragma once

#include "guard/guard.h"
#include "guard/index_file.h"

/* Writes to `fd` the index at `path` as the sandbox sees it. */
int marks_write_without(struct guard *guard, const char *path, int fd);

/*
 * Makes `file` the index at `path`, whose lock the caller holds as `lock_fd`. Of the entries marked
 * so far and those in `candidates`, it marks all that the host's git must pass over. That includes
 * a submodule among the candidates.
 */
int marks_commit(struct guard *guard, const char *path, const struct index_file *file,
		 const strings *candidates, int lock_fd);

/* Marks the entry of a file that has become pending, if the index is ahead of the host's file. */
void marks_add(struct guard *guard, const char *path);

enum marks_scope {
	MARKS_OF_FILES,
	/* No sandbox runs any more. */
	MARKS_OF_SUBMODULES_TOO,
	/* The pending versions are about to go, so none is needed. */
	MARKS_ALL
};

/* Takes off the marks that are no longer needed. False if the host's git had an index locked. */
bool marks_update(struct guard *guard, enum marks_scope scope);
