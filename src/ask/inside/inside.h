/* The program that runs inside the sandbox, under several names. It can only ask. */
#pragma once

#include "ask/protocol.h"

/* Sends `message` to the request server, and replaces it with the first answer. */
int program_call(struct message *message, struct error *err);

/* Each takes the words after its name, and returns the exit status, or -1. */
typedef int program_main(int argc, char **argv, struct error *err);

program_main program_ask, program_hook, program_sudo, program_xdg_open, program_notify_send,
	program_xclip;
