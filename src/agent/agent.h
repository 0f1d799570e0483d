/* The agents of a sandbox: the profile's own, and those that `--with codex` and the like add. */
#pragma once

#include "agent/job.h"

struct agent {
	/* The profile that describes it. */
	const char *profile;
	/* Its [agent] keys. */
	struct settings rules;
	/* The program's name, and where the host has it; the latter is NULL if it has not. */
	const char *name, *program;

	/* The rest is set by planning. A job that the profile does not ask for has no directory. */
	struct derived_job settings, login, renewal, transcripts;
	/* What its jobs have noted; see notes.c. */
	strings notes;
	/* Tells one state of the host's settings from another. */
	const char *generation;
	/* The host's file with the login. */
	const char *credentials;
	/* A key, token or provider stands in for the login. */
	bool has_key;
	/* It will talk to the model, as far as the command tells. */
	bool needs_login;
};

typedef LIST(struct agent) agent_list;

/* The profile's own agent is the first, if it has one. */
agent_list agent_find_all(const struct host *host, const struct settings *settings);

/* Where the host has a program of the profile's, or NULL. The profile's `path` is searched first.
 */
const char *agent_find_program(const struct host *host, const struct settings *settings,
			       const char *name);

/* The word for the agent's program in a command, which may start with a wrapper; or NULL. */
const char **agent_word(const struct agent *agent, const strings *command);

/* The words of the key `login` or `refresh`, with the program's path in place of its name. */
strings agent_command(const struct agent *agent, enum key_id key);

/* Whether the host has a login, or something that stands in for one. */
bool agent_is_logged_in(const struct agent *agent);
