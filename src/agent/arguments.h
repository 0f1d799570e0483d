/* The paths in an agent's own flags, such as --add-dir. They are the user's word, and are shared.
 */
#pragma once

#include "agent/plan.h"

int plan_agent_arguments(struct plan *plan, const struct settings *settings, struct agent *agent,
			 const char *const *arguments, struct error *err);
