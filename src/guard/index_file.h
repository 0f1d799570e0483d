/* Git's index as the guard reads and writes it: whole, also where git has split it. */
#pragma once

#include "git/index.h"

struct index_file {
	struct git_index index;
	/* The file itself, and where its extensions start. */
	const unsigned char *start, *extensions, *end;
	/* Git would read it in another way than entry by entry, so it must be written anew. */
	bool indirect;
};

/*
 * Reads `fd` as an index of `git_dir`. Fails if it is damaged, has ids of another size than the
 * repository, or has a path that leaves the work tree or enters a .git.
 */
int index_file_read(int fd, const char *git_dir, struct index_file *file);
/* The one that is there. It has no entries if it is missing or cannot be read. */
struct index_file index_file_load(const char *git_dir);
void index_file_free(struct index_file *file);
#define auto_index __attribute__((cleanup(index_file_free))) struct index_file

bool index_file_skips(const struct index_file *file, const struct index_entry *entry);
bool index_file_same_content(const struct index_file *file, const struct index_entry *a,
			     const struct index_entry *b);

/* Makes git take a file with this status for unchanged. */
void index_file_set_status(const struct index_entry *entry, const struct stat *status);

/* Writes it with skip-worktree off for the paths in `cleared`, and then on for those in `set`. */
int index_file_write(const struct index_file *file, const strings *cleared, const strings *set,
		     int fd);
