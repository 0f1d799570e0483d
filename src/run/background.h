/* A launch that goes on without the terminal that it was started from. */
#pragma once

#include "plan/plan.h"

/* In a sandbox's record: what dev-sandbox had to say since it left the terminal. */
#define BACKGROUND_MESSAGES "messages"
/* In a sandbox's record: the start of the name of each console's socket. */
#define BACKGROUND_CONSOLE "console-"

enum background_kind {
	BACKGROUND_PLAIN,
	/* The command has a terminal, which `attach` shows. */
	BACKGROUND_WITH_CONSOLE,
};

struct background {
	/* To the process that waits in the user's terminal; -1 once it has been told. */
	int waiter_fd;
	/* The console's socket, still to be given a name; or -1. */
	int listener_fd;
};

typedef int background_work(struct plan *plan, struct background *background, struct error *err);

/* Calls `work` in a process of its own. Returns 0 once that is ready, or else its exit status. */
int background_run(struct plan *plan, enum background_kind kind, background_work *work,
		   struct error *err);

/* For `work`, once the command runs in the sandbox whose record is `dir_fd`. It acts only once. */
int background_ready(struct background *background, int dir_fd, struct error *err);
