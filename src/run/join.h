/* A further session in a running sandbox. Init starts it, so it is confined just as the first. */
#pragma once

#include "run/background.h"
#include "sandbox/command.h"
#include "store/running.h"

/* A socket to the sandbox's init. */
int join_connect(const struct running *running, struct error *err);

/* Runs `command` with this process's streams. Returns its exit status, or -1. */
int join_sandbox(const struct running *running, struct command *command,
		 struct background *background, struct error *err);
