/*
 * One file of the transcripts, kept the same on the host and in the sandbox's directory. Both names
 * are hard links to one file, so what either agent appends the other has at once. Across file
 * systems they are copies. Only regular files cross, and nothing of the host's is ever removed.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <sys/stat.h>

enum side {
	SIDE_HOST,
	SIDE_SANDBOX
};

struct mirror {
	int root_fds[2];
	/* Each shared path with its time and, if linked, its inode: before this pass, and after. */
	json_t *before, *shared;
	/* This pass has put a file somewhere, or removed one. */
	bool changed;
	/* Some pass has given this side a file that it had not had. */
	bool gained[2];
};

/* `status` has a `st_mode` of 0 for a side without the file. Fails with errno set. */
int mirror_file(struct mirror *mirror, const char *path, const struct stat status[2]);

bool mirror_is_linked(const struct stat status[2]);
