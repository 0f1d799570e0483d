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

	/* SESSION_STARTED has come, and SESSION_RUNNING. */
	bool started;
	bool running;
	/* The command has ended, or its leader has. This is the wait status. */
	bool ended;
	int status;
	/* What the leader or the relay reported, if `failed`. */
	bool failed;
	struct error failure;
	/* SIGINT came from the terminal; SIGTSTP came from anywhere. */
	bool interrupted;
	bool asked_to_stop;
};

/* Fills in the command's streams. Once the sandbox has them, call streams_start(). */
int session_open(struct session *session, struct command_streams *streams, bool on_console,
		 struct error *err);

/* Adds the session to `loop`. From here on, signals go to the command. */
int session_start(struct session *session, int channel_fd, struct loop *loop, struct error *err);

/* Once the command has ended: gives the user's terminal back. */
void session_release(struct session *session);
/* After that, waits for `fd` to be readable. Returns false if the user gives up, with Ctrl-C. */
bool session_await(int fd);
/* Delivers the output that is left. Returns the exit status, or -1. */
int session_finish(struct session *session, struct error *err);

/* If Ctrl-C ended the command, it ends this process too, so that a shell's loop stops. */
void session_pass_interrupt(const struct session *session);
