/* Host paths, which may be chains of links, as rows of the plan. */
#pragma once

#include "plan/plan.h"

/*
 * Shares `mount.source`, which may be spelled through links. Without a `mount.target` it appears
 * at the same path, by way of the same links. Returns 1 if it was shared. One that cannot be
 * reached is an error if `required`, and otherwise skipped.
 */
int plan_share(struct plan *plan, struct mount mount, bool required, struct error *err);

/* The same at its own path, and skipped if it cannot be reached. */
int plan_share_read_only(struct plan *plan, const char *path, const char *origin,
			 struct error *err);
/* Fails if a shared path was reached by a link that a sandbox could have put there. */
int plan_check_links(const struct plan *plan, struct error *err);
