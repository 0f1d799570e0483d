/* What a feature does for a launch. The core calls these hooks, and names no feature. */
#pragma once

#include "base/host.h"
#include "config/settings.h"

struct plan;
struct run;

/* Each hook may be NULL. */
struct feature {
	/* The size of its `struct NAME_plan`. The plan's member NAME points at a zeroed one. */
	size_t plan_size;

	/* The project is known, and nothing has been read from it. Commands call this too. */
	int (*found)(const struct host *host, const struct settings *options, struct error *err);

	/* Whether the command needs namespaces of its own, where the user has not said. */
	bool (*nests)(const struct plan *plan, const struct settings *settings);
	/* Adds to the plan before the project and the user's own mounts, which outrank it. */
	int (*plan_early)(struct plan *plan, const struct settings *settings, struct error *err);
	/* Adds to the plan after those. */
	int (*plan_late)(struct plan *plan, const struct settings *settings, struct error *err);

	/* Before there is a sandbox, and with only one thread. It may still change the plan. */
	int (*prepare)(struct run *run, struct error *err);
	/* While init builds the sandbox, so at little cost. The command waits for it. */
	int (*started)(struct run *run, struct error *err);
	/* The sandbox is built and the command is starting. */
	int (*ready)(struct run *run, struct error *err);
	/*
	 * Nothing runs inside any more and the terminal is the user's again. It is called, in
	 * reverse order, for each feature whose `prepare` succeeded. Signals are blocked.
	 */
	int (*finish)(struct run *run, struct error *err);
};

#define FEATURE(name) extern const struct feature name##_feature;
#include "feature_list.h"
#undef FEATURE

enum {
#define FEATURE(name) FEATURE_##name,
#include "feature_list.h"
#undef FEATURE
	FEATURE_COUNT
};

extern const struct feature *const features[FEATURE_COUNT];
