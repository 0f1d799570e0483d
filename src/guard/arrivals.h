/*
 * A guarded file that has appeared or changed where there was no cover. Nothing tells which side
 * wrote it, so unless it passes, it becomes a pending version, and the host gets back what it had.
 */
#pragma once

#include <time.h>

#include "guard/content.h"
#include "guard/guard.h"

/* A file as it was when it last passed. */
struct seen_file {
	char *path;
	char *stamp;
	struct content version;
	/* That is what the host had before it replaced the file. */
	bool replaced;
};

typedef LIST(struct seen_file) seen_files;

struct arrivals {
	/* For strings_free(). */
	strings refused;
	/* A program has a file open for writing, so that must be looked at again. */
	bool unfinished;
	/* This was the first look, and each file is older than the run or came from the host's git.
	 */
	bool all_the_hosts;
};

/* For `since`: whatever its age. */
extern const struct timespec ARRIVALS_ALL;

bool arrivals_is_new(const struct stat *status, const struct timespec *since);
/* Judges the files of a place that have changed `since` then. With NULL, all are the host's. */
struct arrivals arrivals_examine(struct guard *guard, const char *place, seen_files *seen,
				 const struct timespec *since);
/* Makes a refused file pending. */
int arrivals_take(struct guard *guard, const char *place, const char *path, seen_files *seen);

/* Has the next look judge the single file `path` against an earlier one. */
void arrivals_doubt(seen_files *seen, const char *path, struct content *earlier, bool replaced);

void arrivals_move(seen_files *seen, const char *from, const char *to);
void arrivals_forget(seen_files *seen);
