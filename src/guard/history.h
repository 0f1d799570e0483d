/*
 * What a repository held before the run. Its objects are the sandbox's to forge, so git reads them
 * in a sandbox of its own, and each is checked here against its name, starting from the tips that
 * were noted beforehand. Not for the launcher.
 */
#pragma once

#include "guard/site.h"
#include "guard/snapshot.h"

struct history {
	const struct site *site;
	const struct snapshot *baseline;
	/* Private: the repository that was asked last. */
	struct reader *reader;
};

/* Whether a commit of that time has this content at this path of its work tree. */
bool history_holds(struct history *history, const struct guard_entry *file);
void history_close(struct history *history);
