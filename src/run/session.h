/* The outer half of a session: this process's streams and signals, for a command inside. */
#pragma once

#include <signal.h>

#include "run/streams.h"
#include "run/terminal.h"

struct session {
	struct streams streams;
	struct terminal terminal;
	bool has_terminal;
	struct loop *loop;
	struct watch *channel;

	/* SESSION_RUNNING has come. */
	bool running;
	/* The command has ended, with this wait status. */
	bool ended;
	int status;
	/* The leader has gone. */
	bool closed;
	/* It went with SESSION_EMPTY. */
	bool emptied;
	/* What the leader or the relay reported, if `failed`. */
	bool failed;
	struct error failure;
	/* SIGINT came from the terminal; SIGTSTP came from anywhere. */
	bool interrupted;
	bool asked_to_stop;

	/* Called, if set, before this process stops along with the command. */
	void (*before_stop)(void *context);
	void *context;
};

/* Fills in the command's streams. Once the sandbox has them, call streams_start(). */
int session_open(struct session *session, struct command_streams *streams, struct error *err);

/* Adds the session to `loop`. From here on, signals go to the command. */
int session_start(struct session *session, int channel_fd, struct loop *loop, struct error *err);

/*
 * Delivers what is left, and gives the terminal back. Returns the exit status. Signals stay
 * blocked, so that none cuts short what must be done after the command.
 */
int session_finish(struct session *session, struct error *err);

/* If Ctrl-C ended the command, it ends this process too, so that a shell's loop stops. */
void session_pass_interrupt(const struct session *session);
