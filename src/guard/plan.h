/* The files that the host's tools run unasked: what is watched, and what is covered by mounts. */
#pragma once

#include "base/host.h"
#include "config/settings.h"
#include "plan/mount.h"

/* In the project's state. */
#define GUARD_DIRECTORY "guard"
/* The sandbox's own config lies among its own hooks, so that `cp -a` copies a link that works. */
#define GUARD_OWN_CONFIG ".config"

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
	/* A pattern, or a path as guard_relative() gives it. */
	const char *text;
};

struct guard_plan {
	/* False with --no-guard, and with --copy, which still has the rules of [guard]. */
	bool enabled;
	LIST(struct guard_rule) rules;
};

int plan_guard(struct plan *plan, const struct settings *settings, struct error *err);

/*
 * Git prunes a worktree whose gitfile it cannot find. For each one of this repository that is out
 * of the sandbox's sight, and that the plan does not shield yet, this gives rows that make its
 * `gitdir` name a file that is there: itself.
 */
mount_list guard_shields(const struct plan *plan, const char *common_dir);

/* The part of `path` below the project, or all of it when it lies elsewhere. */
const char *guard_relative(const struct host *host, const char *path);
/* Where in GUARD_DIRECTORY the sandbox's own copies for such a git directory are. Allocated. */
char *guard_own_directory(const char *git_dir);
/* The absolute path of the hooks in that. Allocated. */
char *guard_own_hooks(const struct host *host, const char *git_dir);
