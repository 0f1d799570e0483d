/* The rows that [mounts] and [symlinks] ask for. */
#pragma once

#include "plan/plan.h"

int plan_paths(struct plan *plan, const struct settings *settings, struct error *err);
