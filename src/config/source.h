/* The text of a configuration file, however an editor saved it. */
#pragma once

#include "base/error.h"

enum {
	SOURCE_SIZE_MAX = 1 << 20
};

/*
 * Reads `opened_fd`, the result of opening `path`, and closes it. `*text` is then allocated, has
 * no byte order mark, and ends its lines with "\n"; or it is NULL, when the file does not exist.
 */
int source_read(int opened_fd, const char *path, char **text, struct error *err);

/* The same for a file that the sandbox can write: NAME in the project. */
int source_read_project(const char *project, const char *name, char **text, struct error *err);
