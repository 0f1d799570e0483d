/* One line on what a copy holds. */
#pragma once

#include "copy/copy.h"

/*
 * Looks at the copy, and keeps a line such as "2 files changed, 1 commit" for copies_list().
 * Returns that, which is empty if nothing has changed; or NULL.
 */
const char *summary_update(struct copy *copy, struct error *err);

void summary_save(const struct copy *copy, const char *summary);
