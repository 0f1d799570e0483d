/* The limit on processes where no cgroup counts them. */
#pragma once

#include "plan/plan.h"

/* Runs in init, with the new namespaces' capabilities, while the host's files are in reach. */
int processes_limit(const struct plan *plan, bool cgroup_counts, struct error *err);
