/* Where a conversation took place, by its own account. */
#pragma once

/*
 * The "cwd" of the first line that has one, at its top or in its "payload". With a `project` that
 * this lies in, it is that of the first later line that leaves the project, if there is one.
 * Allocated; NULL if `name` in `dir_fd` is no regular file or names none near its start.
 */
char *transcript_directory(int dir_fd, const char *name, const char *project);
