/*
 * Most of a walk's time goes into lstat. So a second thread goes through the previous checkpoint's
 * files from the end, and marks those that are untouched, until it meets the walk. That takes
 * a third off the time of the first.
 */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "snapshot/snapshot.h"

struct ahead {
	const struct side *project;
	const entry_list *previous;
	/* How many of those lie behind the walk, which keeps it current. */
	atomic_size_t passed;

	/* NULL if there is no thread. */
	atomic_bool *untouched;
	pthread_t thread;
};

void ahead_start(struct ahead *ahead);
void ahead_stop(struct ahead *ahead);

/* If `path` is the walk's next entry and has been found untouched, gives what that has of a status.
 */
bool ahead_knows(const struct ahead *ahead, const char *path, struct stat *status);
