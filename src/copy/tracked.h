/* The paths in git's index (gitformat-index(5)), read here because git must not run on it. */
#pragma once

#include "base/text.h"

/* Sorted by path_compare(). Empty if the index is missing or damaged. */
strings tracked_read(int git_fd);

/* Whether `path` is among them, or is a directory with one of them in it. */
bool tracked_has(const strings *tracked, const char *path);
