/* Repositories that were made in this run. Their work trees are not guarded, so they stay clean. */
#pragma once

#include <time.h>

#include "guard/guard.h"

/* The place at `path` may be the .git of one. `since` is as for arrivals_examine(). */
void clones_note(const struct guard *guard, const char *path, const struct timespec *since);
/* If the .git at `path` is gone, what is in its work tree is guarded again. */
void clones_forget(const char *path);

/* Whether `path` lies in one. */
bool clones_have(const char *path);
bool clones_were_made(void);
