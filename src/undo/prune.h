/* Removing old checkpoints. The caller holds the lock on undo/. */
#pragma once

#include "undo/checkpoint.h"

/* The room that checkpoints take. An object that the repository still has takes none. */
uint64_t prune_measure(const struct host *host);

/*
 * Removes those that are too old, and then the oldest until the rest is small enough: first those
 * from the middle of runs, and last those of runs that removed work. The last one stays, with both
 * ends of the last run that changed something, and the start of each open run.
 */
void prune_checkpoints(const struct host *host, const struct checkpoint *last);

/* Removes the contents that no checkpoint uses. */
void prune_contents(const struct host *host);
