/* The user's own tools and keys. */
#pragma once

#include "plan/plan.h"

int plan_tools(struct plan *plan, const struct settings *settings, struct error *err);
