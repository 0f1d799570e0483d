/*
 * A cache of files made from the user's own: derived/HASH in the project's state, read-only inside.
 * HASH covers the format and every part of the plan that the files depend on. The file "stamps"
 * has a summary on its first line, then a line for each path that was consulted. While those are
 * unchanged, nothing is read or written.
 */
#pragma once

#include "plan/plan.h"

struct deriving {
	const struct plan *plan;
	int dir_fd;
	struct buffer stamps;
	strings written;
	/* Something could not be read, so the next start tries again. */
	bool incomplete;
	/* Of the first write that failed. */
	int failure;
};

/* One of the user's files. */
struct original {
	/* Allocated; NULL if it is missing, hidden, or `writable`. */
	char *text;
	/*
	 * Its real path, if the sandbox can change it or a link on the way. It is then not read,
	 * since it could name any other file to be copied in. Programs inside may look for it
	 * there.
	 */
	const char *writable;
};

/* What derived_read() depends on, for HASH. */
void derived_describe(const struct plan *plan, struct buffer *description);

/* The summary, allocated, if all is up to date; else NULL. */
char *derived_check(int dir_fd);

/* Notes that the files depend on `path`, which need not exist. */
void derived_stamp(struct deriving *derived, const char *path);
struct original derived_read(struct deriving *derived, const char *path);

/* Returns the file's path inside. */
const char *tools_derived_write(struct deriving *derived, const char *name, const char *text);
/* The same, for what was made from `path`. */
const char *derived_write_copy(struct deriving *derived, const char *path, const char *text);

/* Writes the stamps, and removes the files that were not written this time. */
int derived_finish(struct deriving *derived, const char *summary, struct error *err);
