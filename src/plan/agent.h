/* A coding agent's login, settings and transcripts. */
#pragma once

#include "config/settings.h"

struct plan;

struct agent_plan {
	bool enabled;
};

int plan_agent(struct plan *plan, const struct settings *settings, struct error *err);
