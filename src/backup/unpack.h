/*
 * Writing the entries of an untrusted archive beneath one directory. Paths are taken a name at a
 * time, so none follows a link or leaves, and none is too long. Nothing becomes setuid or a device.
 */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "base/text.h"

/* A directory on the way to the last entry. It gets its mode and time when it is left. */
struct unpack_level {
	char *name;
	int fd;
	bool described;
	mode_t mode;
	struct timespec time;
};

struct unpack {
	int top_fd;
	/* Permissions that every directory gets besides its own. */
	mode_t directory_mode;
	LIST(struct unpack_level) levels;
};

/* Reads the next header. Returns 1 with an entry, 0 at the end, and -1 if the archive is bad. */
int unpack_next(struct archive *tar, struct archive_entry **entry, struct error *err);

/*
 * Writes the entry that `tar` is at as `path`, replacing all but a directory. `same_as` is the path
 * that a hard link leads to. errno is ELOOP or ENOTDIR if a link or a file is in the way.
 */
int unpack_entry(struct unpack *unpack, struct archive *tar, struct archive_entry *entry,
		 const char *path, const char *same_as, struct error *err);
/* Leaves all directories. */
void unpack_finish(struct unpack *unpack);
