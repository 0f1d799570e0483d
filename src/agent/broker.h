/* Declares to the broker the tokens that the helper has found in an agent's files. */
#pragma once

#include "agent/plan.h"

int broker_declare(struct plan *plan, const struct settings *settings, const struct agent *agent,
		   struct error *err);
