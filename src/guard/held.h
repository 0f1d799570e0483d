/*
 * Changes that were taken out of the project. An ID is a hash of the path, type and content.
 *
 *   held/ID/, rejected/ID/   `record` (version, mode, path), `content` (a link's is its target)
 *                            and `instead`, what was left in its place, if anything
 *   accepted/ID              empty; this content passes at this path from now on
 *
 * Not for the launcher.
 */
#pragma once

#include <time.h>

#include "guard/site.h"
#include "guard/snapshot.h"

#define HELD "held"
#define HELD_REJECTED "rejected"
#define HELD_ACCEPTED "accepted"

#define HELD_CONTENT "content"
#define HELD_INSTEAD "instead"

struct held {
	/* Relative to the project; absolute for git metadata outside it. The sandbox chose it. */
	const char *path;
	const char *directory;
	mode_t mode;
	enum role role;
	struct timespec time;
};

typedef LIST(struct held) held_list;

/* The changes on a shelf, HELD or HELD_REJECTED, by path and then oldest first. */
int held_find(const struct host *host, const char *shelf, held_list *found, struct error *err);

/* What accepting it would change, as a unified diff without control characters. Allocated. */
char *held_diff(const struct host *host, const struct held *held);

/* The functions below need the site's lock. */

/* Whether this content for this path is on that shelf. */
bool held_has(const struct site *site, const char *shelf, const struct guard_entry *file);

/* Saves `file` on a shelf. One that is known only by its stamp is moved there. */
int held_add(const struct site *site, const char *shelf, const struct guard_entry *file,
	     const struct guard_entry *instead, struct error *err);
/* Lets this content pass at this path from now on. */
int held_approve(const struct site *site, const struct guard_entry *file, struct error *err);
/* Moves it to HELD_REJECTED, and updates its `directory`. */
int held_reject(const struct site *site, struct held *held, struct error *err);
