/* Patterns as in the shell. */
#pragma once

#include <fnmatch.h>
#include <stdbool.h>

/* Whether `text` matches one of `patterns`, which "|" separates. `flags` are fnmatch()'s. */
bool pattern_among(const char *patterns, const char *text, int flags);

/*
 * If `name` matches the first part of a path's `pattern`, the remaining parts ("" for none); else
 * NULL. Letter case is ignored, as some disks do.
 */
const char *pattern_step(const char *pattern, const char *name);
