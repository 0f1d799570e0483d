/* The things that rows are mounted on or made from. No link is followed on the way to one. */
#pragma once

#include <sys/stat.h>

#include "plan/mount.h"

/* In the mode of a file that was made only to be mounted on. Linux gives it no other meaning. */
#define POINT_MARK S_ISVTX

/*
 * Paths start at `top_fd`. The cursor keeps the last one's directory open, since the next is most
 * often beside it. Rows come in order, so nothing is mounted on that directory meanwhile.
 */
struct cursor {
	int top_fd;
	char *path;
	int fd;
};

/* Opens `path` (O_PATH), first creating it empty, and of the type that `mount` is. */
int point_open(struct cursor *cursor, const char *path, const struct mount *mount);

/* Creates at `path` the link or the file that `mount` describes. */
int point_write(struct cursor *cursor, const char *path, const struct mount *mount);

void point_release(struct cursor *cursor);

/* Gives back the owner's rights to a directory of the state, from which a sandbox may take them. */
void point_let_owner_in(int fd);
