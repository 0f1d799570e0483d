/* Starting a sandbox from a command line. */
#pragma once

#include "cli/shared/invocation.h"

/* Returns the command's exit status, or -1. */
int launch(struct invocation *invocation, struct error *err);
