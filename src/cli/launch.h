/* Starting a sandbox from a command line. */
#pragma once

#include "cli/invocation.h"

/* Returns the command's exit status, or -1. */
int launch(struct invocation *invocation, struct error *err);

/* invocation_plan(), and what else comes before any launch. */
int launch_plan(struct invocation *invocation, struct plan *plan, struct error *err);
