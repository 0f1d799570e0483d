/* A project's checkpoints, as one command or helper works on them. */
#pragma once

#include "store/store.h"
#include "undo/lists.h"

struct timeline {
	const struct host *host;
	struct store store;
	/* The last checkpoint; with number 0 if there is none. */
	struct moment *last;
	/* The other one that was loaded last, or NULL. */
	struct moment *loaded;
	/* As the record that was last taken or glanced at has it. */
	struct side project;
};

/* Also readies the process for any modes in the project, so it must have one thread. */
int timeline_open(const struct host *host, struct timeline *timeline, struct error *err);
/* Waits until no other process adds or removes checkpoints, and finds the last one again. */
int timeline_lock(struct timeline *timeline, struct error *err);
/* Finds the last one. */
int timeline_refresh(struct timeline *timeline, struct error *err);

/* These three return NULL with `err` set. See take.h for the last two. No span ends at what they
 * give. */
struct moment *timeline_load(struct timeline *timeline, uint64_t number, struct error *err);
struct moment *timeline_take(struct timeline *timeline, const struct checkpoint *record,
			     struct error *err);
struct moment *timeline_glance(struct timeline *timeline, const struct checkpoint *record,
			       struct error *err);

/* Writes the record of what was taken, which is then the last checkpoint. */
int timeline_commit(struct timeline *timeline, struct moment *taken, struct error *err);
