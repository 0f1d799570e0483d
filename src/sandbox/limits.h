/* Limits on memory and processes, which init takes on before it starts anything. */
#pragma once

#include "plan/plan.h"

/* Runs in the new namespaces, with their capabilities, while the host's files are in reach. */
int limits_apply(const struct plan *plan, struct error *err);
