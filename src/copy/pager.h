/* Showing git's output, which holds what the sandbox wrote, on a terminal. */
#pragma once

#include "base/host.h"

/* Prints the regular file `fd` in colour, through the user's pager, with controls escaped. */
int pager_show(const struct host *host, int fd, struct error *err);
