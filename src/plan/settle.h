/* Turns the rows that were asked for into rows that can be mounted in order. */
#pragma once

#include "plan/plan.h"

int plan_settle(struct plan *plan, struct error *err);
