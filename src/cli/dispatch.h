/* The start of a program that has commands. The launcher passes on its whole command line. */
#pragma once

#include "cli/invocation.h"

struct handler {
	const char *name;
	int (*run)(struct invocation *invocation, struct error *err);
};

/* `handlers` ends with a zeroed one. Returns the exit status. */
int dispatch(char **argv, const struct handler *handlers);
