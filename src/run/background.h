/* A launch that goes on without the terminal that it was started from. */
#pragma once

#include "plan/plan.h"

/* In a sandbox's record: what dev-sandbox had to say since it left the terminal. */
#define BACKGROUND_MESSAGES "messages"

enum background_kind {
	BACKGROUND_PLAIN,
	/* The command has a terminal, which `attach` shows. */
	BACKGROUND_WITH_CONSOLE,
};

struct background {
	/* To the process that waits in the user's terminal; -1 once it has been told. */
	int waiter_fd;
	/* A lock of the work's, to let go once it is ready; or -1. */
	int turn_fd;
};

typedef int background_work(struct plan *plan, struct background *background, struct error *err);

/* Calls `work` in a process of its own. Returns 0 once that is ready, or else its exit status. */
int background_run(struct plan *plan, enum background_kind kind, background_work *work,
		   struct error *err);

/* For `work`, once the command runs in the sandbox whose record is `dir_fd`. It acts only once. */
int background_ready(struct background *background, int dir_fd, struct error *err);
