/*
 * Tells that a directory has changed, but not which or how. This is dnotify: a user has only 128
 * inotify descriptors, and closing one takes 15 ms. A process has one at most, as it uses SIGIO.
 */
#pragma once

#include "base/memory.h"

struct notify {
	/* Readable after a change in a directory that has been watched since notify_reset(). */
	int fd;
	LIST(int) directories;
};

/* These two fail with errno set. Every other thread must have SIGIO blocked. */
int notify_open(struct notify *notify);
/* `path` is as for file_open(). `changes` has DN_CREATE, which includes renames, or DN_MODIFY. */
int notify_watch(struct notify *notify, int dir_fd, const char *path, int changes);

/* Forgets all directories and changes. To miss nothing: reset, watch, and only then look. */
void notify_reset(struct notify *notify);
