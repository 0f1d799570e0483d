/* Whether a guarded file may stay as it now is. Not for the launcher. */
#pragma once

#include "guard/history.h"
#include "guard/scan.h"

struct court {
	const struct site *site;
	const struct snapshot *baseline;
	struct scan scan;
	struct history history;
};

/*
 * True if `file` may stay. If not, `*instead` is what takes its place: the earlier content, with
 * those of the changes that are harmless, or NULL for nothing.
 */
bool judge(struct court *court, const struct guard_entry *file, const struct guard_entry **instead);
