/* Reading a backup (backup.h), which is not trusted, into a directory where it has no effect. */
#pragma once

#include "base/text.h"

struct restored {
	const char *project;
	/* The directory that has the carried parts of its state. */
	const char *directory;
};

struct restore {
	bool all;
	LIST(struct restored) states;
};

/* Succeeds only if all of the archive is sound and has reached the disk beneath `into_fd`. */
int restore_read(int fd, int into_fd, struct restore *restore, struct error *err);
