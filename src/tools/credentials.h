/* What the fragments that share a key or a daemon ask of the host before a start. */
#pragma once

#include "plan/plan.h"

int tools_prepare_keys(struct plan *plan, struct error *err);
