/* The things that rows are mounted on or made from. No link is followed on the way to one. */
#pragma once

#include "plan/mount.h"

/* Opens `path` in `dir_fd` (O_PATH), first creating it empty, and of the type that `mount` is. */
int point_open(int dir_fd, const char *path, const struct mount *mount);

/* Creates at `path` in `dir_fd` the link or the file that `mount` describes. */
int point_write(int dir_fd, const char *path, const struct mount *mount);
