/* Where a conversation took place, by its own account. */
#pragma once

/*
 * The "cwd" of the first line that has one, at its top or in its "payload". It is allocated, and
 * NULL if `name` in `dir_fd` is no regular file or names none near its start.
 */
char *transcript_directory(int dir_fd, const char *name);
