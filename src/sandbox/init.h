/* The sandbox's first process. It builds the sandbox around itself, and all ends when it does. */
#pragma once

#include "sandbox/command.h"

struct init {
	const struct plan *plan;
	/* No feature has a part in it. It has no network, and a fixed limit on processes. */
	bool bare;
	/* NAME=VALUE. A feature's `build` may add variables, which every command then gets. */
	strings env;
	struct command command;
	/* It goes on after the command. */
	bool lasting;
	/* Init's end of the channel: see protocol.h. */
	int channel_fd;
	/* Where later sessions connect. It listens by the time of SESSION_GO. */
	int listener_fd;
};

/* Returns init's pid. `cgroup_fd` may be -1. The caller must have only one thread. */
pid_t init_start(struct init *init, int cgroup_fd, struct error *err);
