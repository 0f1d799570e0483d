/* Comparing and merging versions of git's index by what is staged, since `git status` rewrites it.
 */
#pragma once

#include "snapshot/merge.h"

bool staged_is_same(const struct version *a, const struct version *b);

/* As merge_file(), for an index. */
int staged_merge(struct merge *merge, const struct change *change, const struct version *current,
		 struct version *merged, struct error *err);
