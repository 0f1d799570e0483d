/* Limits on memory and processes. */
#pragma once

#include "config/settings.h"

struct plan;

struct limits_plan {
	/* 0 for no limit. */
	uint64_t memory_bytes;
	const char *memory_origin;
	/* Threads count too. */
	uint64_t processes;
	/* NULL for the default, which holds only where that costs nothing. */
	const char *processes_origin;
};

int plan_limits(struct plan *plan, const struct settings *settings, struct error *err);
