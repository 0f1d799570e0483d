/* The profile's own command: reachable inside however it was installed, with an agent's flags. */
#pragma once

#include "plan/plan.h"

int plan_agent_command(struct plan *plan, const struct settings *settings, struct error *err);

/* Whether an agent will start a sandbox of its own. The rest of the plan is not made yet. */
bool agent_nests(const struct plan *plan, const struct settings *settings);
