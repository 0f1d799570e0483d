/* A launch: one command, in the sandbox that it starts or joins. */
#pragma once

#include "plan/plan.h"
#include "run/protocol.h"
#include "store/store.h"

struct launch {
	const struct plan *plan;
	struct store store;
	/* For `enter` to add to: steps that run inside before this command, and any setup. */
	step_list steps;

	/* The rest is for `leave`. The command was started, and this is its exit status. */
	bool ran;
	int status;
	/* No other launch was left, so the sandbox has ended. */
	bool last;
	/* The last few kilobytes that the command wrote to the terminal; "" without one. */
	const char *last_output;
	/* A feature may set this to a command that continues the work. It is printed last. */
	const char *last_line;
};

/*
 * Runs the plan's command with this process's streams, and calls `on_running`, unless NULL, once it
 * has started. Returns its exit status, or -1.
 */
int launch_run(const struct plan *plan, enum launch_kind kind, int (*on_running)(struct error *err),
	       struct error *err);
