/*
 * Files, including those that the sandbox may have written. Failures return -1 or NULL with errno
 * set. Every descriptor is close-on-exec, and no open waits for the other end of a FIFO.
 */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "base/text.h"

/* Opens `path`, refusing every link in it (ELOOP). A relative path cannot leave `dir_fd`. */
int file_open(int dir_fd, const char *path, int flags);
/* The same, but follows links for as long as they stay beneath `dir_fd` (else EXDEV). */
int file_open_beneath(int dir_fd, const char *path, int flags);
/* The directory that `path` lies in (O_PATH), by the rules of file_open(). */
int file_open_parent(int dir_fd, const char *path);
/* lstat, with the rules of file_open() for everything before the last name. */
int file_status(int dir_fd, const char *path, struct stat *status);

/* Opens a directory as file_open() does, first creating what is missing of it. */
int file_make_directory(int dir_fd, const char *path, mode_t mode);
/* The same for a private one, which is then locked until it is closed. Waits for the lock. */
int file_lock_directory(int dir_fd, const char *path);
/* A file in memory with this content, to be read from its start. */
int file_in_memory(const void *bytes, size_t length);

/* Appends the content of a regular file (else EINVAL) of at most `limit` bytes (else EFBIG). */
int file_read(int fd, size_t limit, struct buffer *content);
/* file_open() and file_read() in one, for text. The result is allocated. */
char *file_read_text(int dir_fd, const char *path, size_t limit);
/* The same for a path that only the user or the system controls, so links are followed. */
char *file_read_trusted(const char *path, size_t limit);

/* Writes all of `bytes`, waiting when `fd` is full. */
int file_write(int fd, const void *bytes, size_t length);
/* Writes to `to_fd` all that the regular file `from_fd` holds, whatever its offset. */
int file_print(int from_fd, int to_fd);
/* Gives `name` in `dir_fd` this content, all at once and durably. */
int file_replace(int dir_fd, const char *name, const void *bytes, size_t length, mode_t mode);
/* Makes the names in a directory durable. `dir_fd` may be O_PATH. */
int file_sync_directory(int dir_fd);

/* Removes what a failed write has left. Returns -1, and leaves errno as it was. */
int file_abandon(int dir_fd, const char *name);

/* Adds the names in a directory to `names`, without "." and "..". `dir_fd` may be O_PATH. */
int file_list(int dir_fd, strings *names);
/* The names in a directory that file_open() finds; none if it cannot be read. */
strings file_names(int dir_fd, const char *path);
/* The same for a path that only the user or the system controls. */
strings file_names_trusted(const char *path);
/* A word that changes whenever the file does. Allocated. */
char *file_stamp(const struct stat *status);
/* The target of a link, allocated. */
char *file_read_link(int dir_fd, const char *path);

/* A name by which this process can hand `fd` to a call that wants a path. Allocated. */
char *file_fd_path(int fd);
/* Whether `fd` is ready for poll()'s `events` within that time; -1 waits for ever. */
bool file_is_ready(int fd, short events, int64_t timeout_ms);
/* Allows this process as many descriptors as it may ask for, and returns that number. */
size_t file_raise_limit(void);
/* Closes every descriptor above 2 but the listed ones, which may include -1. */
void file_close_others(const int *kept, size_t count);
