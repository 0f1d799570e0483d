/*
 * Changes to ignored files. The base does not hold those, so they are compared with the project
 * as it is, and are contested if it has changed there since the copy was made.
 */
#pragma once

#include "copy/change.h"
#include "copy/copy.h"

/* Adds a change, unless the project has `now` at `path` already. */
int unbased_add(const struct copy *copy, const char *path, const struct version *now,
		change_list *changes, struct error *err);

/*
 * The project's directory `source` lies beneath the copy's `place`, or with "" beneath none. Adds
 * what was deleted of it, and what has moved with it.
 */
int unbased_add_beneath(const struct copy *copy, const char *source, const char *place,
			change_list *changes, struct error *err);
