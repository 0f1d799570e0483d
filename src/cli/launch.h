/* Starting a sandbox from a command line. */
#pragma once

#include "cli/invocation.h"
#include "store/running.h"

/* Returns the command's exit status, or -1. */
int launch(struct invocation *invocation, struct error *err);

/* invocation_plan(), and what else comes before any launch. */
int launch_plan(struct invocation *invocation, struct plan *plan, struct error *err);

/* The project's running `up` of the plan's profile, or NULL. */
const struct running *launch_find_up(const struct plan *plan, bool same_plan);
