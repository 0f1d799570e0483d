/* System packages that only this project has. */
#pragma once

#include "plan/plan.h"

int plan_packages(struct plan *plan, const struct settings *settings, struct error *err);
