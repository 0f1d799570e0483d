/*
 * How the launcher hands a job to the helper program. It goes to standard input, as C strings: the
 * project, the job's directory, its key, and four for each rule.
 */
#pragma once

#include "agent/plan.h"
#include "base/host.h"

enum {
	/* Longer than a refresh takes, shorter than the agents' own margin of five minutes. */
	JOB_REFRESH_LEAD_SECONDS = 285
};

/* `verb` is one of those in main.c. A helper in the `background` prints nothing. */
pid_t job_start(const struct host *host, const struct agent_job *job, const char *verb,
		bool background, struct error *err);

/* The helper's side. */
struct work {
	struct host host;
	struct agent_job job;
	/* The job's rules. */
	struct settings rules;
	/* The job's directory, locked, and AGENT_FILES in it. */
	int dir_fd, files_fd;
	/* The entries of the new stamp. */
	strings stamp;
};

int job_receive(struct work *work, struct error *err);

/* Each returns 0 or -1, and is described in the file of its subject. */
int job_export(struct work *work, struct error *err);
int job_publish(struct work *work, struct error *err);
int job_refresh(struct work *work, struct error *err);
int job_transcripts(struct work *work, struct error *err);

/* Runs inside the sandbox, and so takes no job. */
int job_import(const char *home, const char *generation, struct error *err);
