/* The project's files on one side: the real ones, or a copy's. No link in them is followed. */
#pragma once

#include <sys/stat.h>

#include "base/text.h"

struct side {
	const char *project;
	int root_fd;
	/* The record's `outside` and its content on this side; NULL and -1 if there is none. */
	const char *outside;
	int outside_fd;
};

struct child {
	/* As the record spells paths. */
	const char *path;
	const char *name;
	struct stat status;
};

typedef LIST(struct child) child_list;

/*
 * Turns `*path`, relative to the project or absolute, into one that is relative to the descriptor
 * returned. That is -1 for a path that lies elsewhere.
 */
int side_locate(const struct side *side, const char **path);
int side_open(const struct side *side, const char *path, int flags);

/* A directory's entries by name, unless there are more than `limit` (E2BIG). Fails with errno. */
int side_list(const struct side *side, const char *path, size_t limit, child_list *children);
const struct child *side_child(const child_list *children, const char *name);

/* Whether git would take this name for its own, on any file system. */
bool side_is_git(const char *name);
