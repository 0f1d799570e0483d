/*
 * Taking a checkpoint. Only what git does not have is stored: a file that is as the index says is
 * noted by its blob's id, and the repository's object files are kept by hard links, which neither
 * `rm -rf .git` nor any `git gc` can take away.
 */
#pragma once

#include "undo/lists.h"

enum take_extent {
	TAKE_ALL,
	/* Leaves out new files, and whatever else there is no room for within the limit. */
	TAKE_NOTHING_NEW,
};

/*
 * Takes the checkpoint that follows `previous`, which is the last. `record` says what kind it is
 * and what to leave out. All but the record is then durably stored. Returns NULL with `err` set.
 */
struct moment *take_checkpoint(const struct side *project, const struct checkpoint *record,
			       const struct moment *previous, enum take_extent extent,
			       struct error *err);

/* The same entries, without storing anything: a changed file's version is the file itself. */
struct moment *take_glance(const struct side *project, const struct checkpoint *record,
			   const struct moment *previous, struct error *err);

/* Before an unguarded run: replaces each hard link to an object by a copy. */
int take_own_copies(const struct host *host, struct error *err);
