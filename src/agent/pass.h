/* One walk over the host's transcripts and the sandbox's, side by side. */
#pragma once

#include "agent/job.h"
#include "agent/mirror.h"

#define TRANSCRIPT_SUFFIX ".jsonl"

struct watched {
	const char *entry;
	int64_t modified;
};

struct pass {
	struct work *work;
	struct mirror mirror;
	const char *roots[2];
	/* The project's own slug; NULL if the agent does not use slugs. */
	const char *slug;
	/* The directory that each version of a transcript names, to save reading it again. */
	json_t *read_before, *read;
	/* What goes into the ranked part of the stamp. */
	LIST(struct watched) ranked;
	size_t visited;
	/* The first failure. The rest of the files still cross. */
	bool failed;
	struct error *err;
};

/* One directory, on both sides. */
struct place {
	const char *path;
	int depth;
	/* Every launch looks at it, however long ago it changed. */
	bool always_watched;
	int fds[2];
	strings names;
	/* When the latest change in it or below it was. */
	int64_t modified;
};

/* The stamp's entry for a path on one side. Allocated. */
char *pass_entry(const struct pass *pass, enum side side, const char *path);

/* A side without that name gets a `st_mode` of 0. */
void place_look(const struct place *place, const char *name, struct stat status[2]);
