/* Whole directory trees that the sandbox may have written. */
#pragma once

/*
 * Removes `name` in `dir_fd` with all that is in it, however deep and whatever its modes. Follows
 * no link. A missing name is a success. Fails with errno set.
 */
int tree_remove(int dir_fd, const char *name);
