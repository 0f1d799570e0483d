/* Starting a sandbox from a command line. */
#pragma once

#include "cli/invocation.h"

/* What comes between invocation_plan() and any launch. The features may have the plan remade. */
int launch_amend(struct invocation *invocation, struct plan *plan, struct error *err);

/* A launch with --detach. Returns the exit status, or -1. */
int detach_command(struct invocation *invocation, struct error *err);
