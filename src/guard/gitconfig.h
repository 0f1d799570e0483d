/*
 * Git's config files, read and edited by git itself. It is given a copy of the text, no repository
 * and no other configuration, and it follows no include. Not for the launcher.
 */
#pragma once

#include "base/process.h"
#include "guard/site.h"
#include "guard/snapshot.h"

struct pair {
	/* Its first and last part are in lower case. */
	const char *key;
	const char *value;
	size_t order;
};

/* Sorted by key, and then as in the file. */
typedef LIST(struct pair) pair_list;

/* NULL counts as an empty file. False if it is no config, or there is no git to tell. */
bool gitconfig_parse(const struct site *site, const struct guard_entry *file, pair_list *pairs);

strings gitconfig_values(const pair_list *pairs, const char *key);
/* The keys that do not have the same values in both. */
strings gitconfig_changed(const pair_list *a, const pair_list *b);

/* Changes the content of `file`, so that the keys in `names` have their values in `source`. */
bool gitconfig_adopt(const struct site *site, struct guard_entry *file, const strings *names,
		     const pair_list *source);

/* Runs git in that same way, with `arguments` (ending with NULL). Returns its status, or -1. */
int git_run(const struct host *host, const char *const *arguments, struct buffer *output);
