/*
 * One copy, as the commands and the helper work on it, after identity_override_modes(). Not for the
 * launcher.
 */
#pragma once

#include "copy/copies.h"
#include "copy/record.h"
#include "snapshot/side.h"
#include "snapshot/snapshot.h"

struct copy {
	const struct host *host;
	/* Its directory (copies.h). */
	const char *path;
	int dir_fd;
	struct record record;
	entry_list base;
	struct side real;
	struct side tree;
};

/* A copy has no setuid, setgid or sticky bit, and gives the project none. */
static inline mode_t copy_mode(mode_t mode)
{
	return mode & (S_IFMT | ACCESSPERMS);
}

/* Names the copy that is `dir_fd`, called `name` in copies/. Reads nothing. */
struct copy copy_at(const struct host *host, const char *name, int dir_fd);
/* Opens both sides, once `record` is there. */
int copy_open_sides(struct copy *copy, struct error *err);
/* Reads the record and the base, and opens both sides. */
int copy_load(struct copy *copy, struct error *err);

/* The copy that the user named or, with NULL, the only one. Returns NULL with `err` set. */
const char *copy_choose(const copy_list *copies, const char *name, struct error *err);
bool copy_is_listed(const copy_list *copies, const char *name);

/* Removes a copy, which the caller has locked. If that is cut short, copy_sweep() ends it. */
int copy_remove(int copies_fd, const char *name, struct error *err);
/* Removes copies that were left half made or half removed. `copies_fd` must be locked. */
void copy_sweep(int copies_fd);
