/* Files in the sandbox's home, which the sandbox can change too. A `path` starts at the home. */
#pragma once

#include "store/derived.h"

/* Allocated, and empty if the file is missing. NULL if something else is there, such as a link. */
char *home_file_read(struct derived *derived, const char *path);

/* Only after home_file_read() gave a text. An empty `text` removes the file. */
int home_file_write(struct derived *derived, const char *path, const char *text);

/* The home's directory on the host; NULL if it is in memory, or the job must change nothing. */
const char *home_file_root(const struct derived *derived);
