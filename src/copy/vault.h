/*
 * Versions of many paths, in a directory that no sandbox can reach:
 *
 *   list   for each entry, the numbers of `struct entry` in decimal, its path and a NUL
 *   pack   small contents, each a zstd frame; so a vault adds little to a copy's size
 *   N      the content of entry N, if that is large
 *
 * Functions fail with errno set.
 */
#pragma once

#include "copy/version.h"

struct entry {
	const char *path;
	/* Of an ignored entry, only the mode and the size are kept. */
	struct version version;
	bool ignored;
	/* Of the file in the copy. While these stay the same, so does its content. */
	int64_t inode;
	int64_t modified_ns;
	int64_t changed_ns;
};

struct vault {
	int dir_fd;
	int pack_fd;
	LIST(struct entry) entries;
	/* When it was finished, on the clock of file times. */
	int64_t written_ns;

	/* While it is being written. */
	struct buffer list;
	size_t added;
	int64_t pack_size;
};

int vault_create(struct vault *vault, int parent_fd, const char *name);
int vault_add(struct vault *vault, const struct entry *entry);
/* With `durable`, it outlasts a power cut from here on. */
int vault_finish(struct vault *vault, bool durable);

int vault_load(struct vault *vault, int parent_fd, const char *name);
/* For a vault whose paths were added in the order of path_compare(). NULL if there is none. */
const struct entry *vault_find(const struct vault *vault, const char *path);
