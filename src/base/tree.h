/* Whole directory trees that the sandbox may have written. */
#pragma once

#include "base/memory.h"

/*
 * Removes `name` in `dir_fd` with all that is in it, however deep and whatever its modes. Follows
 * no link. A missing name is a success. Fails with errno set.
 */
int tree_remove(int dir_fd, const char *name);
/* Removes as much as it can of what is in the directory `path`, but for the names in `kept`. */
void tree_remove_others(int dir_fd, const char *path, const strings *kept);
