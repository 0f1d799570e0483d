/*
 * How a copy was made. The file is a line with the format's version, which stands for the whole
 * copy, and then fields: a letter, a text and a NUL.
 *
 * Paths are relative to the project, but for those in `outside`, which are absolute.
 */
#pragma once

#include "plan/system.h"

/* Where the sandbox finds the real objects of the repository with some index, and the links to
 * them. */
#define COPY_OBJECTS_INSIDE PLAN_OWN_DIR "/objects/%zu"
#define COPY_HISTORY_INSIDE PLAN_OWN_DIR "/history/%zu"

enum {
	COPY_FORMAT = 1,
	COPY_NAME_LENGTH_MAX = 64
};

/* A large ignored directory, which the sandbox sees through an overlay. */
struct layer {
	const char *source;
	/* Where it is in the copy, since the sandbox may rename what it lies in. "" if nowhere. */
	const char *place;
};

struct record {
	const char *name;
	/* On the clock of file times. */
	int64_t created_ns;
	/* The repository of a linked worktree or submodule, or NULL. */
	const char *outside;
	/* Hidden and private paths, and others that are mounted over. They pass in neither way. */
	strings excluded;
	/* The guard's rules for the sandboxes that worked in it: each a kind, then its text. */
	strings guarded;
	/* The git directories that borrow their objects from the real ones. */
	strings repositories;
	LIST(struct layer) layers;
};

/* The file's content. */
struct buffer record_format(const struct record *record);
/*
 * A record may come from a backup. So it is refused unless all that it names lies in the project
 * or in `outside`, and its rules only add to what the guard watches. Compare `outside` with
 * extent_outside() before handing the real one to a sandbox.
 */
int record_read(int fd, struct record *record, struct error *err);

int record_save(int copy_fd, const struct record *record, struct error *err);
int record_load(int copy_fd, struct record *record, struct error *err);

/* Whether a copy may be called this. It also names a directory and a branch. */
bool record_is_name(const char *name);

/* Whether `path` is excluded, or lies in something that is. */
bool record_excludes(const struct record *record, const char *path);

/* The row for a layer that has or will get this index, in the copy at `copy_path`. */
struct mount record_overlay(const struct record *record, const struct layer *layer, size_t index,
			    const char *project, const char *copy_path);
