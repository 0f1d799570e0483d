/* The steps, in order, after which this thread and its children can never regain a right. */
#pragma once

#include "plan/plan.h"

/* No program that is run gains a privilege. The capabilities held now still work. */
int confine_privileges(struct error *err);
/* The seccomp filter. */
int confine_calls(const struct plan *plan, struct error *err);
/* Landlock, no capabilities, no tracing. Call it in the new root, with no other thread. */
int confine_rights(const struct plan *plan, struct error *err);
