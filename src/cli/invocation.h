/* A command line, read the same way by the launcher and by each command. */
#pragma once

#include "cli/verbs.h"
#include "plan/plan.h"

struct invocation {
	struct host host;
	/* From DEV_SANDBOX_ARGS and the command line. */
	struct settings options;
	/* How many of them are from DEV_SANDBOX_ARGS. */
	size_t standing_options;
	/* The profile that was named, or NULL. */
	const char *profile;
	/* NULL for a launch. Otherwise `request.arguments` is what follows it. */
	const struct verb *verb;
	struct request request;
	/* "help" or "version", when that is all that is wanted. */
	const char *about;
	/* Filled by invocation_plan(). */
	struct settings settings;
};

int invocation_read(char **argv, struct invocation *invocation, struct error *err);

/*
 * For commands: takes their own `flags` (a list such as "--json --all") and every general option
 * out of `request.arguments`, and leaves the other words. What follows "--" goes to
 * `request.command`. Bit N of the result is set if flag N was given.
 */
int invocation_flags(struct invocation *invocation, const char *flags, struct error *err);

/* Fails with the command's usage. */
int invocation_misuse(const struct invocation *invocation, struct error *err);

/* Finds the project, as `host.project`. */
int invocation_project(struct invocation *invocation, struct error *err);
/* Finds the project, reads the profiles and makes the plan. */
int invocation_plan(struct invocation *invocation, struct plan *plan, struct error *err);

/* Each command's function returns the exit status, or -1. */
#define COMMAND(function, ...) int function(struct invocation *invocation, struct error *err);
#define COMMAND_IN(program, function, ...) COMMAND(function)
#define REPORT(name)
#include "commands.inc"
#undef COMMAND
#undef COMMAND_IN
#undef REPORT
