/* Limits on memory and processes. */
#pragma once

#include "config/settings.h"

struct plan;

struct limits_plan {
	/* The size of /tmp and all else that is kept in memory, together; 0 for half of it. */
	uint64_t scratch_bytes;
};

int plan_limits(struct plan *plan, const struct settings *settings, struct error *err);
