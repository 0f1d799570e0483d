/* For a command that writes into the project what a sandbox made. Not for the launcher. */
#pragma once

#include "guard/plan.h"
#include "snapshot/change.h"

/*
 * Takes out of the sorted `steps` those that need review, and keeps them as pending versions.
 * `more` has further rules, each a kind and then its text; it may be NULL.
 */
int guard_offer_steps(const struct host *host, const struct guard_plan *plan, const strings *more,
		      change_list *steps, struct error *err);

/* Call it once the steps are made and git's index is as it will stay. Says what is pending. */
void guard_offer_finish(void);
