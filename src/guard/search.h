/*
 * Finds the places in the roots, and then watches their directories for new ones. The search runs
 * between the sandbox's requests, so a launch waits only for its beginning. It enters no other file
 * system, since one may have stalled.
 */
#pragma once

#include <time.h>

#include "base/loop.h"
#include "guard/guard.h"

void search_start(struct guard *guard, struct loop *loop);
/* Searches until it knows of so many `directories`; what it finds there is the host's. */
void search_begin(size_t directories);
/* The command starts. */
void search_note_start(void);
/* That moment; NULL until then. */
const struct timespec *search_since(void);

/* Searches a directory soon. `since` is as for arrivals_examine(). */
void search_add(const char *directory, const struct timespec *since);
/* Only watches it. */
void search_watch(const char *directory);
/* Whether the event at hand is a rename to a name. */
bool search_was_rename(void);
/* Whether the search goes into a directory that lies in a place. */
bool search_enters(const struct guard *guard, const char *directory);

/* Searches all that is left. */
void search_finish(void);
