/*
 * A leader heads one session inside: it owns the session's terminal, starts the command in the
 * foreground of it, and is the go-between for signals and stops. Init leads the first session.
 */
#pragma once

#include "base/loop.h"
#include "sandbox/command.h"

struct leader {
	int channel_fd;
	int signal_fd;
	int master_fd;
	int slave_fd;
	/* 0 once the command has ended. */
	pid_t command_pid;
	/* The other end of the channel has gone. */
	bool abandoned;
	bool interactive;
	/* How often the other end was told to quit after the command had ended. */
	int dismissals;
};

/* Starts the command and adds the leader to `loop`. It reports a failure over the channel. */
int leader_start(struct leader *leader, int channel_fd, const struct command *command,
		 struct loop *loop);
