/* What belongs to the project, for a copy or a checkpoint of it. Paths are as in side.h. */
#pragma once

#include "plan/plan.h"

/* The repository of a linked worktree or a submodule; NULL if the project has its own, or none. */
const char *extent_outside(const struct host *host);

/* Hidden and private paths, and others where the sandbox does not see the project's own files. */
strings extent_excluded(const struct plan *plan, const char *outside);
