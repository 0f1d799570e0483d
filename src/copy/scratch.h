/* Git as a tool for diffs and merges. It sees only a repository of our own, and no settings. */
#pragma once

#include "copy/change.h"
#include "copy/copy.h"

enum {
	/* Git holds both sides in memory, and applies no patch of a gigabyte. */
	SCRATCH_SIZE_MAX = 256 << 20
};

/* An empty file without a name, on the copy's file system. */
int scratch_file(const struct copy *copy, struct error *err);
/* Appends all that git has written to such a file. */
int scratch_read(int fd, size_t limit, struct buffer *content, struct error *err);

bool scratch_is_too_large(const struct change *change);

/*
 * Writes to `out_fd` what `git diff-tree` says of the changes, given `options` (words with spaces
 * between). Directories, and files that are too large, are left out.
 */
int scratch_diff(const struct copy *copy, const change_list *changes, const char *options,
		 int out_fd, struct error *err);

/* Merges text line by line. Returns 1 with the content in `merged`, or 0 on a conflict. */
int scratch_merge(const struct copy *copy, const struct version *base, const struct version *ours,
		  const struct version *theirs, struct version *merged, struct error *err);
