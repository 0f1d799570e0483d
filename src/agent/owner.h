/*
 * Whose a transcript is. It says itself where it took place, but a sandbox can rewrite that. So the
 * state keeps a claim for each transcript that the project has had, and none passes to another.
 */
#pragma once

#include "agent/pass.h"

enum owner {
	OWNER_UNKNOWN,
	OWNER_PROJECT,
	OWNER_OTHER,
	/* The sandbox's version is not fit to cross. */
	OWNER_SANDBOX
};

/* It also withdraws a shared transcript that has come to name a directory elsewhere. */
enum owner owner_find(struct pass *pass, const struct place *place, const char *name);

/* Call it before `path` is first shared. Fails with errno set. */
int owner_claim(const struct work *work, const char *path);
