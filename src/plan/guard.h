/* The files that the host's tools run unasked. */
#pragma once

#include "config/settings.h"

struct plan;

struct guard_plan {
	bool enabled;
};

int plan_guard(struct plan *plan, const struct settings *settings, struct error *err);
