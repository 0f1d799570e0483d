/*
 * The guard keeps a sandbox's changes to files that the host runs unasked from reaching the host.
 *
 * rules.h says which paths are guarded. A guarded directory or single file is a "place". Each place
 * is covered by a FUSE mount (places.h, fs.h), through which the sandbox sees the host's files with
 * the pending versions on top (view.h). What it writes to a guarded file becomes a pending version
 * (layer.h), which passes to the host if it is harmless or known (judge.h), and otherwise waits for
 * the user (pending.h). Git's index hides the difference from the host's git (marks.h).
 *
 * Three processes do this for a sandbox; protocol.h says why.
 */
#pragma once

#include "guard/plan.h"

/* A rule, split into words. */
struct rule {
	enum guard_rule_kind kind;
	strings words;
};

/* All paths in the guard are the host's, absolute and without links, unless a comment says so. */
struct guard {
	const struct host *host;
	/* guard/ in the project's state: see shelf.h. */
	const char *state;
	/* The descriptor on it that guard_lock() locks, and how many callers hold that. */
	int lock_fd;
	int lock_depth;
	/* In the confined server, where it asks and tells what it cannot do itself; else -1. */
	int outside_fd;
	int supervisor_fd;

	/* rules_load() fills in the rest. Deciding on pending versions needs none of it. */
	LIST(struct rule) rules;
	/* Where guarded names are looked for: the project, and work trees in writable shares. */
	strings roots;
	/* Git directories that are not called .git, or lie outside the roots. */
	strings git_dirs;
	/* What git's settings and guarded links lead to: hooks directories, included files. */
	strings targets;
	/* Directories that are covered before they exist. */
	strings tool_directories;
	/* Differs between runs that would find different places in the same tree. */
	uint64_t hash;
	/* Git configs that this run has created. */
	strings new_configs;
};

/* Creates guard/ if it is missing. */
int guard_open(const struct host *host, struct guard *guard, struct error *err);

/* Keeps other sandboxes and `review` from changing the shelves. Calls may nest. */
void guard_lock(struct guard *guard);
void guard_unlock(struct guard *guard);

/* Tells the user. */
PRINTF_LIKE(2) void guard_say(const struct guard *guard, const char *format, ...);
