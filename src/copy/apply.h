/* Bringing a copy's changes into the project, and taking them out again. */
#pragma once

#include "copy/copy.h"
#include "guard/plan.h"

struct applying {
	const struct host *host;
	const struct store *store;
	/* NULL with --no-guard. */
	const struct guard_plan *guard;
	/* COPIES, locked. */
	int copies_fd;
	bool with_ignored;
	bool without_commits;
	bool with_markers;
};

/* Both tell the user what they did. They return 1 after conflicts. */
int apply_copy(const struct applying *applying, const char *name, struct error *err);
/* Takes back an interrupted apply or else the last one, and makes its copy a copy again. */
int apply_undo(const struct applying *applying, struct error *err);
