/* The steps after which this process and its children can never regain a right. */
#pragma once

#include "plan/plan.h"

/* Call it inside the new root, with no other thread. */
int confine(const struct plan *plan, struct error *err);
