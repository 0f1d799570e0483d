/*
 * Working on a copy of the project. The plan puts the copy's tree in the project's place. The rows
 * that depend on what is in it are added by copy/feature.c, once the copy exists.
 */
#pragma once

#include "base/host.h"
#include "config/settings.h"

struct plan;

struct copy_plan {
	bool enabled;
	/* NULL until the supervisor has chosen one, unless the user did. */
	const char *name;
	/* Large ignored directories get overlays, where those work. */
	bool overlays;
	/* The sandbox has such an overlay. Known once the copy exists. */
	bool overlaid;
	/* The repository of a linked worktree or submodule, which is copied too; or NULL. */
	const char *outside;
};

int plan_copy(struct plan *plan, const struct settings *settings, struct error *err);

/* Whether a copy may be called this. It also names a directory and a branch. */
bool plan_copy_is_name(const char *name);

/* What `outside` is for this project today. */
const char *plan_copy_outside(const struct host *host);

/* Points the plan's rows at the copy `name`. */
void plan_copy_name(struct plan *plan, const char *name);
