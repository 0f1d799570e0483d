/* A coding agent's login, settings and transcripts. src/agent has the helper that does the jobs. */
#pragma once

#include "config/settings.h"

struct plan;

/* Inside: the helper program, and the host's settings that it merges into the home. */
#define AGENT_HELPER_INSIDE "/run/dev-sandbox/agent"
#define AGENT_SETTINGS_INSIDE "/run/dev-sandbox/settings"
/* In the sandbox's home: what was merged last, as `base`, and its `generation`. */
#define AGENT_IMPORTED ".dev-sandbox-settings"
/* In a job's directory: the part that the sandbox sees. */
#define AGENT_FILES "files"
/* Beside that: the sandbox has got transcripts that its agent has not indexed. */
#define AGENT_ARRIVED "arrived"

/* Work for the helper, which is started only when the job's stamp is out of date. */
struct agent_job {
	/* In the state. NULL when the profile has no such job. */
	const char *directory;
	/* Rows of [agent], each as a path in `value` or a text in `second`, or both. */
	setting_list rules;
	/* Equal for jobs with equal results. */
	uint64_t key;
};

struct agent_plan {
	bool enabled;
	/* Where the host has the program; NULL if it has not. */
	const char *program;
	struct agent_job settings, login, transcripts;
	/* The settings' stamp was current, and its notes are in the plan. */
	bool settings_current;
	strings notes;
	const char *generation;
	/* The sandbox's home does not have that generation yet. */
	bool importing;
	/* Those of the rows that `share` asked for. */
	strings share_origins;
	/* Tells the agent of new transcripts; empty if it needs no telling. */
	strings reindex;
	/* The host's file, and what makes one. */
	const char *credentials;
	strings login_command;
	/* A key, token or provider stands in for the login. */
	bool has_key;
	/* The command will talk to the model, as far as its arguments tell. */
	bool needs_login;
};

int plan_agent(struct plan *plan, const struct settings *settings, struct error *err);

/* Whether the host has a login, or something that stands in for one. */
bool agent_is_logged_in(const struct agent_plan *agent);

/* Adds the endpoints and variables that the helper found in the host's settings. */
int plan_agent_notes(struct plan *plan, struct error *err);

/*
 * In a settled plan, leaves empty directories in place of the shared trees that the notes give to
 * other projects only, and of the mounts that only an import needs.
 */
void plan_agent_trim(struct plan *plan);
