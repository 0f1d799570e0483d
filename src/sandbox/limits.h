/* Limits on memory and processes, which init takes on before it starts anything. */
#pragma once

#include "plan/plan.h"

/* fork() into new `namespaces`, and into the plan's cgroup if it has one. */
pid_t limits_clone(const struct plan *plan, uint64_t namespaces);

/* Runs in the new namespaces, with their capabilities, while the host's files are in reach. */
int limits_apply(const struct plan *plan, struct error *err);
