/* Showing a diff from git, which holds what the sandbox wrote, on a terminal. */
#pragma once

#include "base/host.h"

/* The options for `git diff` that give the colours the user wants, with spaces between. */
const char *pager_git_options(void);

/* Prints the regular file `fd` through the user's pager. Controls but for colours are escaped. */
int pager_show(const struct host *host, int fd, struct error *err);
