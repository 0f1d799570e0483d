/*
 * Checking that git really has the files that its index names. A blob may be missing, and one with
 * another size was converted, as for line ends or by Git LFS. Finding the sizes takes git longer
 * than the walk takes us, so it is asked in batches while the walk goes on.
 */
#pragma once

#include "git/scratch.h"

/* The files of one repository, by their positions among a checkpoint's entries. */
struct tracked_files {
	const struct host *host;
	/* Its objects directory, as a path of the project. */
	const char *objects;
	size_t id_size;
	/* Those that the last checkpoint has checked, and those to check now. */
	LIST(size_t) known;
	LIST(size_t) asked;

	struct buffer ids;
	LIST(struct dialogue *) batches;
	size_t answered;
};

void tracked_ask(struct tracked_files *tracked, size_t position, const char *id);
/* The size of the next blob that was asked about, or -1. Call it once for each, after the last ask.
 */
int64_t tracked_answer(struct tracked_files *tracked);
