/* What one run of the guard leaves for the next, in guard/. */
#pragma once

#include "guard/guard.h"

/* `running` is locked shared by each sandbox's server. These say whether there is no other. */
bool records_enter(struct guard *guard);
bool records_leave(struct guard *guard);
bool records_is_idle(const struct guard *guard);

/* `places`: those of the last run, which the next covers without waiting for its search. */
strings records_read_places(const struct guard *guard);
void records_write_places(const struct guard *guard, const strings *paths);

/*
 * `searched`: when the run began whose search gave those, and a hash of its rules and mounts.
 * Reading gives 0 for another hash.
 */
time_t records_read_searched(const struct guard *guard);
void records_write_searched(const struct guard *guard, time_t moment);

/* `placeholders`: empty files and directories that are in the project only to be mounted on. */
int records_make_placeholder(const struct guard *guard, const char *path, bool directory);
int records_note_placeholder(const struct guard *guard, const char *path);
/* Those that running sandboxes have, as guard_relative() gives them. */
strings records_list_placeholders(const struct host *host);

/* Once no sandbox runs: removes those that are still empty, and mends what a killed server left. */
void records_tidy(struct guard *guard);
