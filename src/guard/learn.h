/* What the approved configs add to the guarded paths: core.hooksPath, and included files. */
#pragma once

#include "guard/site.h"
#include "guard/snapshot.h"

/* Replaces the baseline's lessons, going by its configs and the user's. Not for the launcher. */
void learn(const struct site *site, struct snapshot *baseline);
