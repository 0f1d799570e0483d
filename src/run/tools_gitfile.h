/* Files in the format of git's configuration. */
#pragma once

#include "base/host.h"
#include "base/text.h"

enum {
	GITFILE_SIZE_MAX = 16 << 20
};

struct git_entry {
	/* SECTION.NAME or SECTION.SUBSECTION.NAME */
	const char *name;
	const char *value;
};

typedef LIST(struct git_entry) git_entries;

/* Has git read `text`, alone and away from any repository. Without git there are no entries. */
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
