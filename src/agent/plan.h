/* The agents' part of the plan: their command, settings, login and transcripts. */
#pragma once

#include "agent/agent.h"
#include "plan/plan.h"

#define AGENT_HELPER_INSIDE "/run/dev-sandbox/agent"
/* Followed by an agent's name: the host's settings, which the helper merges into the home. */
#define AGENT_SETTINGS_INSIDE "/run/dev-sandbox/settings/"

struct agent_plan {
	agent_list agents;
	/* The one that the command starts, or NULL. */
	struct agent *running;
	/* The inputs for the helper's verbs `arguments` and `resume`, which keep no result. */
	strings command_inputs;
	/* Files that the arguments name for output, which must be made before they are mounted. */
	strings outputs;
	/* What the user is told once for each project. */
	strings hints;
};

int plan_agent(struct plan *plan, const struct settings *settings, struct error *err);
