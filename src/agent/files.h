/* Files for the jobs. Failures return -1 or NULL with errno set. */
#pragma once

#include "base/file.h"
#include "base/host.h"

/* How the names of unfinished files start. */
#define FILES_DRAFT ".dev-sandbox-new-"

/* Whether a sandbox could have written at this real path, in this project or another. */
bool files_in_project(const struct host *host, const char *path);

/*
 * The real path of one of the agent's files on the host, which need not exist. It is NULL, and that
 * is said, if a link leads out of a project on the way.
 */
char *files_resolve(const struct host *host, const char *path);

/*
 * Each of these replaces `path` beneath `root_fd` all at once, and makes its directories. A copy
 * gets `modified` as its time.
 */
int files_copy(int from_fd, int root_fd, const char *path, struct timespec modified);
int files_hard_link(int from_fd, int root_fd, const char *path);
int files_link(const char *content, int root_fd, const char *path);
int files_write(const struct buffer *content, int root_fd, const char *path, mode_t mode);

/* A regular file's content; `data` is NULL if there is none, or if it is too large for settings. */
struct buffer files_read(int root_fd, const char *path);
bool files_equal(const struct buffer *a, const struct buffer *b);

/* Removes `path`, which is no directory, and the directories that this leaves empty. */
void files_remove(int root_fd, const char *path);
/* Renames `path` to PATH.WHY-INODE. */
int files_set_aside(int root_fd, const char *path, const char *why);

/* Adds the paths of all but the directories beneath `directory`. */
void files_find(int root_fd, const char *directory, strings *paths);
