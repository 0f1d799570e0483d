/* Adding trees that the sandbox wrote, and may be writing still, to a tar archive. */
#pragma once

#include <archive.h>

#include "base/walk.h"

struct pack {
	struct walk walk;
	struct archive *tar;
	/* Whether to add a path, which is given without the prefix. */
	bool (*wanted)(const char *path);
	size_t prefix_length;
	/* What has been added. */
	uint64_t files;
	uint64_t bytes;
	/* How many entries could not be read. Each was named on standard error. */
	unsigned missed;
	/* The files met so far that have several names, for tsearch(). */
	void *linked;
};

/* Each fails only if the archive does. */
int pack_text(struct pack *pack, const char *path, const char *text);
/*
 * Adds `name` in `dir_fd` as PREFIX/NAME: with modes, times, hard links, holes, FIFOs, overlay
 * whiteouts and user.* attributes, and without sockets.
 */
int pack_tree(struct pack *pack, const char *prefix, int dir_fd, const char *name);
