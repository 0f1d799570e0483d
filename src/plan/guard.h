/* The files that the host's tools run unasked: what is watched, and what is covered by mounts. */
#pragma once

#include "config/settings.h"

struct plan;

/* The values are stored. */
enum guard_rule_kind {
	/* The keys of [guard]. */
	RULE_PATH = 'p',
	RULE_GIT = 'g',
	RULE_PACKAGES = 'n',
	RULE_SKIP = 's',
	/* Git metadata outside the project that the sandbox can write. */
	RULE_OUTSIDE = 'o',
	/* A git directory of whose config, or hooks, the sandbox sees only its own copy. */
	RULE_OWN_CONFIG = 'c',
	RULE_OWN_HOOKS = 'h',
};

struct guard_rule {
	enum guard_rule_kind kind;
	const char *text;
};

struct guard_plan {
	/* False with --no-guard, and with --copy, which still has the rules of [guard]. */
	bool enabled;
	LIST(struct guard_rule) rules;
};

int plan_guard(struct plan *plan, const struct settings *settings, struct error *err);
