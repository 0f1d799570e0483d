/* What the scan must know of the approved configs: core.hooksPath, includes, the hash. */
#pragma once

#include "guard/site.h"
#include "guard/snapshot.h"

/* Replaces the baseline's lessons, going by its configs and the user's. Not for the launcher. */
void learn(const struct site *site, struct snapshot *baseline);
