/* The host's git as a tool. It runs in "/", reads no settings, and looks for no repository. */
#pragma once

#include "base/host.h"
#include "base/process.h"

#define GIT_NO_REPOSITORY "/dev/null"

/*
 * Sets the arguments and variables of `program`. `repository` must be one that no sandbox can
 * write. `arguments` ends with NULL.
 */
int git_prepare(const struct host *host, const char *repository, const char *const *arguments,
		struct program *program, struct error *err);

struct git_entry {
	/* SECTION.NAME or SECTION.SUBSECTION.NAME, with the first and last part in lower case. */
	const char *name;
	const char *value;
	/* Where its lines are in the text. */
	size_t start, end;
};

typedef LIST(struct git_entry) git_entries;

/* Adds the settings in the text of a config file, and follows no include. -1 after a mistake. */
int git_config_parse(const char *text, git_entries *entries);
void git_entries_free(git_entries *entries);
/* The last value of that name, or NULL. */
const char *git_config_value(const git_entries *entries, const char *name);
/* `text` with the values that `source` has for `name`, if any, in place of its own. Allocated. */
char *git_config_adopt(const char *text, const char *name, const git_entries *source);
