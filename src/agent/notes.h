/* What the helper found in an agent's settings, added to the plan. */
#pragma once

#include "agent/plan.h"

/* Brings the job up to date first. */
int notes_apply(struct plan *plan, struct agent *agent, const struct derived_job *job,
		enum derived_use use, struct error *err);
