/* What runs in the sandbox. */
#pragma once

#include "plan/plan.h"

void plan_command(struct plan *plan, const struct settings *settings,
		  const struct request *request);

/* The profile's `setup` scripts, and the prompt of an interactive shell. */
int plan_setup(struct plan *plan, const struct settings *settings, struct error *err);
