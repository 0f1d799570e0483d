/* The patterns of gitignore(5). */
#pragma once

#include "base/text.h"

struct pattern {
	/* Its parts between slashes. */
	strings parts;
	/* It is matched against the whole path, and not only the last name. */
	bool anchored;
	bool negated;
	bool directories_only;
};

typedef LIST(struct pattern) pattern_list;

/* Adds the patterns in a file's `text`, which may be NULL. */
void patterns_add(pattern_list *patterns, const char *text);

/* The last one that matches `path`, given relative to their file; or NULL. */
const struct pattern *patterns_match(const pattern_list *patterns, const char *path,
				     bool directory);
