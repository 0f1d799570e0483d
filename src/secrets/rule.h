/* A `permit` or `deny` line of [secret-rules]. */
#pragma once

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"

struct secret_rule {
	bool permits;
	/* Patterns for the names of secrets, and methods; commas separate both. */
	const char *names, *methods;
	/* Patterns, each HOST/PATH or only HOST. */
	strings targets;
	const char *origin;
};

typedef LIST(struct secret_rule) secret_rules;

/* Whether one of the patterns in `names` fits `name`, whole or without its @DETAIL. */
static inline bool secret_is_named(const char *names, const char *name)
{
	auto_free char *patterns = text_copy(names), *kind = text_slice(name, strcspn(name, "@"));

	for (char *rest = patterns, *pattern; (pattern = strsep(&rest, ","));)
		if (fnmatch(pattern, name, FNM_CASEFOLD) == 0 ||
		    fnmatch(pattern, kind, FNM_CASEFOLD) == 0)
			return true;
	return false;
}
