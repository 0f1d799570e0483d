/*
 * What the sandbox sees in a place: the host's files, with the pending versions on top. What is not
 * guarded, such as objects and refs, is written straight to the host. No link is followed, and
 * failures return -1 with errno set. `pid` is the caller's.
 */
#pragma once

#include <dirent.h>
#include <sys/stat.h>

#include "guard/guard.h"

struct view_entry {
	const char *name;
	unsigned char type;
};

typedef LIST(struct view_entry) view_entries;

/* `scratch` is an empty directory that only this process uses. */
void view_start(struct guard *guard, const char *scratch);
/* The file that shows the groups of pending versions. */
char *view_list_path(void);

int view_status(const char *path, struct stat *status);
int view_list(const char *path, view_entries *entries);
void view_entries_free(view_entries *entries);
char *view_read_link(const char *path);
int view_open(const char *path, int flags, mode_t mode, pid_t pid);

/* Opens it (O_PATH) so that its mode or times can be changed. */
int view_open_to_change(const char *path);
int view_make_directory(const char *path, mode_t mode);
int view_make_link(const char *path, const char *target);
int view_hard_link(const char *from, const char *path);
int view_remove(const char *path);
int view_remove_directory(const char *path);
int view_rename(const char *from, const char *path, unsigned flags);

/* Whether it is what the sandbox last opened for writing, a moment ago. */
bool view_was_written_lately(const char *path);
/* The sandbox has closed a file that it had open for writing. */
void view_closed(const char *path);
/* Whether anything that was written or removed has yet to be settled. */
bool view_is_unsettled(void);
/* Gives the host the removals, and the versions that pass. */
void view_settle(void);
