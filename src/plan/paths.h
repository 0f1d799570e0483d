/* The rows that [mounts] and [symlinks] ask for. */
#pragma once

#include "plan/plan.h"

int plan_paths(struct plan *plan, const struct settings *settings, struct error *err);

/*
 * Adds the paths below `directory` that match `pattern`, in which "*" also matches a first dot,
 * and a part that is just two stars stands for any number of directories.
 * Returns a directory of the user's own that could not be searched, or NULL.
 */
const char *paths_match(const char *directory, const char *pattern, strings *paths);
