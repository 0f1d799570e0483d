/* The address at which the browser finds the sandbox's servers. */
#pragma once

#include "plan/plan.h"

int plan_web(struct plan *plan, const struct settings *settings, struct error *err);
