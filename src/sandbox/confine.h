/* The steps after which this process and its children can never regain a right. */
#pragma once

#include "plan/plan.h"

/* No new privileges, and the seccomp filter. */
int confine_calls(const struct plan *plan, struct error *err);

/* Landlock, no capabilities, no tracing. Call it after that, in the new root, with no other thread.
 */
int confine_rights(const struct plan *plan, struct error *err);
