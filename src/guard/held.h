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

#include "base/host.h"
#include "base/text.h"

#define HELD "held"
#define HELD_REJECTED "rejected"
#define HELD_ACCEPTED "accepted"

struct held {
	/* Relative to the project; absolute for git metadata outside it. The sandbox chose it. */
	const char *path;
	const char *directory;
	mode_t mode;
	/* An enum role of snapshot.h. */
	int role;
	struct timespec time;
};

typedef LIST(struct held) held_list;

/* The changes on a shelf, HELD or HELD_REJECTED, by path and then oldest first. */
int held_find(const struct host *host, const char *shelf, held_list *found, struct error *err);

/* What accepting it would change, as a unified diff without control characters. Allocated. */
char *held_diff(const struct host *host, const struct held *held);
