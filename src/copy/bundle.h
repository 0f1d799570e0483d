/*
 * A repository that was made in a copy never reaches the project, since its config and hooks are
 * the sandbox's. Its commits are saved as a git bundle, which is only data.
 */
#pragma once

#include "copy/copy.h"

/* In the project's state. */
#define BUNDLES "bundles"

/* `repository` is its .git. Returns the bundle's path; NULL if no commit is there that was not
 * fetched. */
char *bundle_save(const struct copy *copy, const char *repository);
