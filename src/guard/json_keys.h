/* JSON files of which only some keys are guarded: package.json/husky. Not for the launcher. */
#pragma once

#include "guard/snapshot.h"

/*
 * Whether each such key of `file` is absent, or has a value that it has in a file of the baseline.
 * If not, and `file` can be parsed, `*instead` goes from the earlier content to `file` with the
 * earlier values.
 */
bool keys_pass(const struct snapshot *baseline, const struct guard_entry *file,
	       const struct guard_entry **instead);
