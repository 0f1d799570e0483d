#pragma once

#include "plan/plan.h"

/* Takes the `permit`, `deny` and `header` lines. Every secret must have been added by then. */
int secrets_plan_rules(struct plan *plan, const struct settings *settings, struct error *err);
