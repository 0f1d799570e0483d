/*
 * Brackets a time in which a sandbox can write the project. Afterwards the files that the host
 * runs unasked are compared with a baseline, and unapproved changes are held for `review`.
 *
 * In guard/ of the project's state:
 *
 *   baseline       the rules, and what the guarded files held (snapshot.h)
 *   tips           where each repository's refs stood (tips.h)
 *   listings       a cache of the project's directories (listing.h)
 *   open/          a file for each bracket, locked while its process lives
 *   own/           the sandbox's own git config and hooks (own.h; written by the sandbox)
 *   held/, rejected/, accepted/    changes, and the user's decisions (held.h)
 *
 * The launcher only finds the guarded files (scan.h) and compares them with the baseline. If any
 * differs it starts the helper (main.c). That goes through them (check.h), asks of each whether it
 * may stay (judge.h, with policy.h, keys.h and history.h), and saves those that may not (held.h)
 * for the user (decide.h).
 */
#pragma once

#include "guard/plan.h"
#include "guard/site.h"
#include "store/store.h"

struct guard {
	/* Its `guard_fd` is locked while guard/ is read or changed. */
	struct site site;
	/* This bracket's file in open/; NULL unless begun. */
	char *mark;
	int mark_fd;
	/* Something was held since the beginning. */
	bool held;
};

/* Call it before the first write. It does what guard_recover() does, too. */
int guard_begin(struct guard *guard, const struct store *store, const struct host *host,
		const struct guard_plan *plan, struct error *err);

/*
 * Call it after the last write. Holds what is not approved, and says so or, on a terminal, asks.
 * After a failure, or if it is never called, the next guard_recover() makes up for it.
 */
int guard_end(struct guard *guard, struct error *err);

/*
 * Makes the comparison that a killed process left undone, and says what it held. Otherwise it only
 * lists one directory, and creates no state. `host` must have a project.
 */
int guard_recover(const struct host *host, struct error *err);

/* The same, and also while a sandbox is running. Prints nothing. */
int guard_check_now(const struct host *host, struct error *err);
