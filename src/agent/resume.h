/* The command that continues, inside the sandbox, the conversation that has just ended. */
#pragma once

#include "plan/plan.h"

/* `output` is the end of what the agent wrote to the terminal. NULL if it names no conversation. */
const char *resume_command(const struct plan *plan, const char *output);
