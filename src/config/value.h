/* One value, checked against the type of its key. */
#pragma once

#include "base/host.h"
#include "config/settings.h"

/* Where a value was written. */
struct value_place {
	const struct host *host;
	/* Relative paths start here. */
	const char *directory;
	/* No shell has been over the text, so variables in paths are still to expand. */
	bool expand;
};

/* Fills `setting`, whose key is set, from text without quotes. `second` may be NULL. */
int value_take(struct setting *setting, const char *text, const char *second,
	       const struct value_place *place, struct error *err);

/* The length of the name of an environment variable at the start of `text`. */
size_t value_name_length(const char *text);
