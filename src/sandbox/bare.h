/* One command in a sandbox that has no supervisor, no features and no network. */
#pragma once

#include "sandbox/command.h"

/* The command's streams are given to it as they are. Returns its exit status, or -1. */
int bare_run(const struct plan *plan, const struct command *command, int timeout_s,
	     struct error *err);
