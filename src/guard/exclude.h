/*
 * An empty file that is in the project only to be mounted on must not get into the host's commits.
 * So it is listed in git's info/exclude, after a comment, and the sandbox is shown that without it.
 */
#pragma once

void exclude_add(const char *path);
void exclude_remove(const char *path);
/* The text of an info/exclude without those lines; allocated, or NULL if it has none. */
char *exclude_without_ours(const char *file);
