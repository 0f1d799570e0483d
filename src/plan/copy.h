/* Working on a copy of the project. */
#pragma once

#include "config/settings.h"

struct plan;

struct copy_plan {
	bool enabled;
};

int plan_copy(struct plan *plan, const struct settings *settings, struct error *err);
