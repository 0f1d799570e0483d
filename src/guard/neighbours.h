/*
 * Other projects whose sandboxes have yet to be checked. Two worktrees of one repository share its
 * metadata, and one project can lie in another, so what has changed since this project's last run
 * need not be the user's doing. Not for the launcher.
 */
#pragma once

#include "guard/site.h"
#include "guard/snapshot.h"

struct neighbour {
	struct host host;
	struct snapshot baseline;
};

typedef LIST(struct neighbour) neighbour_list;

neighbour_list neighbours_find(const struct host *host);

/*
 * Of a scan's `files`, what may go into the baseline: where a neighbour can write, only what was
 * there `earlier` or is in the neighbour's baseline.
 */
entry_list neighbours_vet(const struct site *site, const neighbour_list *neighbours,
			  const entry_list *files, const entry_list *earlier);
