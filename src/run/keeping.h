/* The supervisor's side of the keeper (sandbox/keeper.h). Without it, the sandbox ends. */
#pragma once

#include "run/run.h"

struct keeping {
	struct run *run;
	/* SESSION_READY, with the keeper's descriptors. */
	struct message ready;
	pid_t pid;
	/* How many rows were added after the start. */
	size_t added;
};

/* Starts it in a moment, if the plan needs it. */
void keeping_schedule(struct keeping *keeping, struct run *run);
/* Starts it now, if that is still to do. `context` is the struct keeping. */
void keeping_start(void *context);
/* See run_cover(). */
void keeping_add(struct keeping *keeping, mount_list *rows);
