/*
 * A leader heads one session inside: it owns the session's terminal, starts the command in the
 * foreground of it, and passes signals and stops between the command and the launch outside.
 */
#pragma once

#include "sandbox/init.h"

/* Takes over a new child of init, and ends with the command. See protocol.h for `channel_fd`. */
_Noreturn void leader_run(const struct init *init, int channel_fd);
