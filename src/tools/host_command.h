/* A question to one of the user's programs on the host. */
#pragma once

#include "base/host.h"

/*
 * Runs `argv` in "/", with `env` or else this process's variables. Returns what it printed,
 * allocated and without white space at the end, or NULL if it failed.
 */
char *tools_ask(const struct host *host, const char *const *argv, const char *const *env,
		struct error *err);
