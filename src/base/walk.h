/* Visiting a tree that the sandbox wrote, and may be writing still. No link is followed. */
#pragma once

#include <stdint.h>
#include <sys/stat.h>

#include "base/text.h"

enum {
	WALK_SKIP = 1,
	/* Each level holds a descriptor, and lengthens every path below it. */
	WALK_DEPTH_MAX = 1000
};

struct walk {
	/*
	 * Called for each entry, and for a directory before what is in it. `fd` is open for reading
	 * if it is a directory or a regular file, and otherwise O_PATH. -1 ends the walk, and
	 * WALK_SKIP passes over what is in a directory.
	 */
	int (*visit)(struct walk *walk, int fd, const struct stat *status);
	/* Called for an entry that cannot be read. One that has vanished is passed in silence. */
	void (*miss)(struct walk *walk, const char *reason);
	/* The path of the entry at hand. It starts as what should come before the top's name. */
	struct buffer path;
	int depth;
};

int walk_tree(struct walk *walk, int dir_fd, const char *name);

/* The room on disk that `name` in `dir_fd` takes, as far as it can be read. */
uint64_t walk_size(int dir_fd, const char *name);

/* Lets this process, which has one thread, walk the user's trees whatever their modes and depth. */
void walk_prepare(void);
