/* The sandbox's first process. It builds the sandbox around itself, and all ends when it does. */
#pragma once

#include "sandbox/command.h"

struct sandbox {
	const struct plan *plan;
	struct command command;
	/* It goes on after the command. */
	bool lasting;
	/* Init's end of the channel: see protocol.h. */
	int channel_fd;
	/* Where later sessions connect. It listens by the time of SESSION_GO. */
	int listener_fd;
	/*
	 * Furnishes a new network namespace, fills in SESSION_NETWORK, and may add to the command's
	 * variables. NULL keeps the host's network.
	 */
	int (*wire)(const struct net_plan *net, struct message *handover, strings *env,
		    struct error *err);
};

/* Returns init's pid. The caller must have only one thread. */
pid_t init_start(struct sandbox *sandbox, struct error *err);
