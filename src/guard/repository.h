/*
 * How the host's git connects work trees and git directories. Results are allocated, or NULL, and
 * no link is followed to find them.
 */
#pragma once

#include "guard/guard.h"

/* The path that a gitfile, `commondir` or `gitdir` names. */
char *repository_named_by(const char *file);
char *repository_common_dir(const char *git_dir);
char *repository_work_tree(const char *git_dir);
/* The git directory of the nearest work tree around `path`, which goes to `work_tree`. */
char *repository_around(const char *path, char **work_tree);

/* Whether the nearest repository around `path` was made in this run. */
bool repository_is_new(const struct guard *guard, const char *path);
size_t repository_id_size(const char *git_dir);
/* Whether git would take it for a git directory if it had the entry `added`, too. */
bool repository_looks_like_one(const char *directory, const char *added);

/*
 * Takes git's lock on a file: creates PATH.lock, and returns its descriptor. Tries for `wait_ms`.
 * Whoever renames no lock into place calls repository_unlock().
 */
int repository_lock(const char *path, int wait_ms);
int repository_commit(const char *path);
void repository_unlock(const char *path);
