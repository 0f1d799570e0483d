/*
 * What was decided about a version at a path, by its content_id():
 *
 *   accepted/ID    empty; the user accepted it, or had it there. It passes from now on.
 *   waited/ID      empty; it has been pending. Committing it is no way to have it pass.
 *   rejected/ID/   `content`, and `record` with its mode and path
 */
#pragma once

#include "guard/content.h"
#include "guard/guard.h"

#define DECIDED_ACCEPTED "accepted"
#define DECIDED_WAITED "waited"
#define DECIDED_REJECTED "rejected"

bool decision_exists(const struct guard *guard, const char *kind, const char *path,
		     const struct content *version);
/* For the two kinds that are empty. */
int decision_add(const struct guard *guard, const char *kind, const char *path,
		 const struct content *version);
/* Keeps a copy of the file or link `from` as a rejected version of `path`. */
int decision_reject(const struct guard *guard, const char *path, const char *from);

/*
 * Reads the record in a directory of rejected/, or of 0.1.0's held/. Returns the path, as
 * guard_relative() gives it, allocated; or NULL.
 */
char *decision_read_record(const char *directory, mode_t *mode);
