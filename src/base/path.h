/* Paths as text; nothing here asks the file system. Results of type `char *` are allocated. */
#pragma once

#include <stdbool.h>

/* `path` made absolute from `base`, without ".", ".." and repeated or trailing slashes. */
char *path_absolute(const char *base, const char *path);

/* DIRECTORY/NAME; when one of the two is empty, just the other. */
char *path_join(const char *directory, const char *name);

/* Whether `path` is relative, and has no "." or ".." and no needless slash. */
bool path_is_plain(const char *path);

/* The functions below take paths without "." and ".." and without needless slashes. */

/* What remains of `path` below `directory`: "" when they are equal, NULL when it lies elsewhere. */
const char *path_below(const char *path, const char *directory);

char *path_parent(const char *path);
const char *path_name(const char *path);

/* An order in which a directory is followed at once by everything in it. */
int path_compare(const char *a, const char *b);
