/* --help, from the tables of commands and options. */
#pragma once

#include "base/host.h"

/* Returns the exit status. */
int help_print(const struct host *host);
