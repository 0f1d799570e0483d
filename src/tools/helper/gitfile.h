/* Files in the format of git's configuration. */
#pragma once

#include "base/text.h"
#include "git/config.h"

enum {
	GITFILE_SIZE_MAX = 16 << 20
};

/* git_config_parse(), with a message. */
int gitfile_parse(const struct host *host, const char *text, git_entries *entries,
		  struct error *err);

/* The text of a file, allocated. Entries whose value is NULL are left out. */
char *gitfile_format(const git_entries *entries);

bool gitfile_is_include(const char *name);

/*
 * `text` with `entries` at its top, in place of those that an earlier call put there. Whatever else
 * it sets stays, and outranks them. Allocated; NULL if git cannot read it.
 */
char *gitfile_merge(const struct host *host, const char *text, const git_entries *entries);
