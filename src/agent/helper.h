/* The helper program's side of a job; see job.h. */
#pragma once

#include "agent/job.h"

struct helper {
	struct derived derived;
	const struct host *host;
	struct settings rules;
	/* The files whose mentions have been noted. */
	strings applied;
	/* What the settings say of shared trees: those that this project uses, and that others do.
	 */
	strings own_trees, foreign_trees;
	/* The instructions whose imports have been followed. */
	strings followed;
};

/* Adds a note whose value has these parts. */
#define helper_note(helper, name, ...)                                                             \
	helper_note_parts(helper, name, (const char *const[]){ __VA_ARGS__, NULL })
void helper_note_parts(struct helper *helper, const char *name, const char *const *parts);

/* Reads the job from standard input, and waits for the lock on its directory. */
int helper_open(struct helper *helper, struct error *err);

/* The verbs. Each is described in the file that defines it. */
int export_settings(struct helper *helper, struct error *err);
int arguments_note(struct helper *helper, struct error *err);
int resume_note(struct helper *helper, struct error *err);
int login_publish(struct helper *helper, struct error *err);
int renewal_run(struct helper *helper, struct error *err);
int transcripts_share(struct helper *helper, struct error *err);

/*
 * Runs inside the sandbox, and so takes no job. The arguments are the snapshot, the home, the
 * directory in that for the import's record, the generation, and patterns for files to remove.
 */
int import_settings(const char *const *arguments, struct error *err);
