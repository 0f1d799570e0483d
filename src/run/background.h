/* A detached launch, which goes on without the terminal that it was started from. */
#pragma once

#include "plan/plan.h"

/* Launches on a console. Returns 0 once the command runs, or else the launch's exit status. */
int background_run(const struct plan *plan, struct error *err);
