/*
 * The sandbox's own copies of a repository's config and hooks, in own/HASH/hooks. Beside that,
 * `seen` is a snapshot of both sides as they were when last brought into step.
 */
#pragma once

#include "guard/site.h"
#include "guard/snapshot.h"

#define OWN_SEEN "seen"
/* Paths in `seen`. The host's hooks are there as hooks/NAME. */
#define OWN_HOST_CONFIG "config"
#define OWN_INSIDE_CONFIG "inside"

/* Whether this rule stands for a git directory with own copies. One does for each. */
bool own_rule(const struct snapshot *baseline, const struct guard_entry *rule);

/* Both sides as they are now, sorted. `own_fd` is own/HASH. */
entry_list own_read(const struct site *site, const struct snapshot *baseline, const char *git_dir,
		    int own_fd);

/* Whether neither side of any has changed. */
bool own_in_step(const struct site *site, const struct snapshot *baseline);

/*
 * Gives the copies what changed on the host, and the host the settings that may flow back
 * (policy.h). `alone` says that no sandbox is running. Not for the launcher.
 */
int own_bring_into_step(const struct site *site, const struct snapshot *baseline, bool alone,
			struct error *err);
