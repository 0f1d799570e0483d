/* Which paths are guarded. Names are compared without regard to case, as some file systems do. */
#pragma once

#include "guard/guard.h"

/* How the host reads a file, which decides what may pass by itself. */
enum role {
	ROLE_NONE,
	/* In a work tree. */
	ROLE_FILE,
	/* A .git that is no directory. The rest lie in git directories. */
	ROLE_GITFILE,
	ROLE_CONFIG,
	ROLE_INDEX,
	/* Hooks, to-do lists and so on. */
	ROLE_GIT_FILE,
};

struct guarded {
	enum role role;
	/* How much of the path names the place that it is or lies in; 0 for none. */
	size_t place_length;
	bool in_git;
	/* Among refs or their logs, where any name may be a branch's. */
	bool among_refs;
};

struct guarded rules_classify(const struct guard *guard, const char *path);
/* The role of a file that is known to be guarded, as far as its name tells. It takes no rules. */
enum role rules_role_by_name(const char *path);

/* The patterns that rules_may_name_place() tries on every name of a tree. */
strings rules_place_names(const struct guard *guard);
/* Whether a path with this last name can be a place. It is cheap, and says yes too often. */
bool rules_may_name_place(const struct guard *guard, const strings *place_names, const char *name);
/* Whether a link at `path` would lead a guarded name elsewhere, as .github does for .github/hooks.
 */
bool rules_diverts(const struct guard *guard, const char *path);
bool rules_in_packages(const struct guard *guard, const char *path);
/* Whether a directory is searched for places. */
bool rules_search(const struct guard *guard, const char *directory);

/* Whether the last names of `path` match `pattern`, whose * matches slashes too. */
bool rules_ends_with(const char *pattern, const char *path);
/* The longest of `directories` that `path` is or lies in, or NULL. */
const char *rules_around(const strings *directories, const char *path);

/*
 * Takes the plan's rules, and adds what follows from the host's git settings, hooks and programs.
 * `shares` are the writable directories beside the project.
 */
void rules_load(struct guard *guard, const struct guard_plan *plan, const strings *shares);
/* Guards what the config of a git directory names by now. */
void rules_read_config(struct guard *guard, const char *git_dir);
/* Guards what a guarded link leads to, if that lies in a root. Returns that path, or NULL. */
const char *rules_follow_link(struct guard *guard, const char *link);
