/*
 * Files in the sandbox's home that hold both the user's lines and the sandbox's own. A `path`
 * starts at the home.
 */
#pragma once

#include "tools/derived.h"

#define HOME_GITCONFIG ".gitconfig"
#define HOME_KNOWN_HOSTS ".ssh/known_hosts"

/* What the functions below depend on, for derived's HASH. */
void home_describe(const struct plan *plan, struct buffer *description);

/* Allocated, and empty if the file is missing. NULL if something else is there, such as a link. */
char *home_read(struct deriving *derived, const char *path);
/* Only after home_read() gave a text. */
int home_write(struct deriving *derived, const char *path, const char *text);

/* Has a home that is in memory start out with what was written for it in `derived_fd`. */
void home_seed(struct mount *home, int derived_fd);
