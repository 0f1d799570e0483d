/* The user's toolchains, and the PATH that leads to them. */
#pragma once

#include "plan/plan.h"

int plan_toolchains(struct plan *plan, const struct settings *settings, struct error *err);
