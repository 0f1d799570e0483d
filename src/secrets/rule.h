/* A `permit` or `deny` line of [secret-rules]. */
#pragma once

#include "base/text.h"
#include "net/sites.h"

struct secret_rule {
	bool permits;
	/* Patterns for the names of secrets, and methods; commas separate both. */
	const char *names, *methods;
	/* Patterns, each HOST/PATH or only HOST. */
	strings targets;
	const char *origin;
};

typedef LIST(struct secret_rule) secret_rules;

/* Whether one of the patterns in `names` fits `name`, whole or without its @DETAIL. */
bool secret_is_named(const char *names, const char *name);

/* Whether the HOST of one of a rule's targets fits `site`. */
bool secret_target_has_host(const char *target, const struct net_site *site);
