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

/* Adds all that was written over a layer. The changes use `upper`, so it must stay open. */
int unbased_add_layer(const struct copy *copy, const struct layer *layer, const struct side *upper,
		      change_list *changes, struct error *err);
