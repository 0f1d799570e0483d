/* A program to run inside, with its surroundings. */
#pragma once

#include <sys/ioctl.h>
#include <termios.h>

#include "base/message.h"
#include "plan/plan.h"

enum {
	STREAM_NULL = -1,
	STREAM_TERMINAL = -2
};

struct command_streams {
	/* Standard input, output and error: a pipe, or one of the two values above. */
	int fds[3];
	/* For STREAM_TERMINAL. */
	struct termios modes;
	struct winsize size;
	/* The command is a shell that prompts. */
	bool interactive;
	/* Send SESSION_RUNNING. */
	bool announce;
};

struct command {
	/* Empty to run only the steps. */
	strings argv;
	/* NAME=VALUE. */
	strings env;
	const char *directory;
	struct command_streams streams;
	const struct step *steps;
	size_t step_count;
};

bool command_has_terminal(const struct command *command);

/* Replaces a newly forked process, which has the command's streams, with the command. */
_Noreturn void command_exec(const struct command *command, int channel_fd);

/* Sends all but the steps as a SESSION_JOIN, and reads such a message. */
int command_send(int channel_fd, const struct command *command);
int command_receive(const struct message *message, struct command *command);
