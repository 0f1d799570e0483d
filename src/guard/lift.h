/*
 * A mount point cannot be removed, and git removes a file to replace it. So the covers of single
 * files are lifted while git changes the work tree, and what changes then counts as the sandbox's.
 * The host is never shown a pending version for this: git finds such a file missing instead.
 */
#pragma once

#include "base/loop.h"
#include "guard/guard.h"
#include "guard/index_file.h"

void lift_start(struct guard *guard, struct loop *loop);

/* The process has locked the index at `index_path`. */
void lift_for_checkout(const char *index_path, pid_t pid);
/* The process reads it. `git clean` takes no lock, so this lasts until the process has gone. */
void lift_for_clean(const char *index_path, pid_t pid);
/* The lock is about to go. `next` is the new index, or NULL. With no path, every lift ends. Returns
 * whether one did. */
bool lift_end(const char *index_path, const struct index_file *next);
/* Whether a git that changes the work tree still runs. It must find its files as it left them. */
bool lift_git_is_working(void);

/*
 * `git clean` fails on a directory that it cannot remove, unless that has a repository in it. So it
 * alone is shown one in each covered directory, by this name.
 */
#define LIFT_KEPT_NAME ".dev-sandbox-keeps-this"
bool lift_keeps_from_clean(const char *place, pid_t pid);
/* Whether `path` is that, or its .git. Git takes one that it cannot open for a repository's. */
bool lift_shows_repository(const char *path, struct stat *status);
