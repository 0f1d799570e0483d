/* The network's part of `explain`. */
#pragma once

#include <jansson.h>

#include "plan/plan.h"

void explain_net_print(const struct plan *plan);
json_t *explain_net_json(const struct plan *plan);
/* Says whether HOST[:PORT] can be reached, and why. Returns the exit status, or -1. */
int explain_net_destination(const struct plan *plan, const char *destination, bool json,
			    struct error *err);
