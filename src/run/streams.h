/*
 * Standard streams that are not the terminal. Through /proc, a descriptor of the host's could be
 * opened again with more rights, so the command gets pipes and a thread copies to or from each.
 */
#pragma once

#include <pthread.h>

#include "run/pipes.h"
#include "sandbox/command.h"

struct streams {
	struct piped_stream of[3];
	pthread_t threads[3];
	/* The first of 0 to 2 that is a terminal, or -1. */
	int terminal_fd;
};

/* Decides what the command gets as 0 to 2, and puts that in `command`. */
int streams_open(struct streams *streams, struct command_streams *command, bool on_console,
		 struct error *err);
/* Call it once the sandbox has its ends of the pipes. */
int streams_start(struct streams *streams, struct error *err);
/* Delivers the output that is left, and leaves unread input to whoever reads next. */
int streams_finish(struct streams *streams, struct error *err);
