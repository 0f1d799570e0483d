/*
 * The launcher parses no JSON. It hands the profile's [agent] keys, here called rules, to the
 * helper program (main.c) as the inputs of a job (store/derived.h), and reads the helper's notes.
 */
#pragma once

#include "config/settings.h"
#include "store/derived.h"

/* Separates the parts of an input's or a note's value. */
#define JOB_SEPARATOR "\x1f"

/* In the sandbox's home: the settings as they were last merged in, and their generation. */
#define JOB_IMPORTED ".dev-sandbox-settings"
/* How a generation starts if it has placeholders for the tokens. */
#define JOB_BROKERED "brokered-"
/* In the transcripts' directory: the sandbox has got some that its agent has not indexed. */
#define JOB_ARRIVED "arrived"
/* There too: a second stamp, of the sandbox's side. A launch need not check that to start. */
#define JOB_SANDBOX_STAMP "sandbox"

enum {
	/* Longer than a renewal takes, shorter than the agents' own margin of five minutes. */
	JOB_RENEWAL_LEAD_SECONDS = 285
};

/* A job for one of the verbs in main.c. Until it gets a directory, it is never up to date. */
struct derived_job job_make(const struct host *host, const char *verb);

/*
 * Adds the rules whose keys stand from `first` to `last` in keys.h. Their origins, which are for
 * error messages, make the job's key differ between installations.
 */
void job_add_rules(struct derived_job *job, const struct settings *rules, enum key_id first,
		   enum key_id last, bool with_origins);

/* The parts of a value, empty ones included. */
strings job_split(const char *value);

/* Where the host keeps what the sandbox has at `path`, by the rules for `moved`. */
const char *job_host_path(const struct settings *rules, const char *path);
