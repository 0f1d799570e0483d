/* Which changes `undo` is about. */
#pragma once

#include "undo/compare.h"
#include "undo/timeline.h"

struct target {
	/* Relative to the project; none for all of it. */
	strings paths;
	/* The number of `from`; 0 with --to. */
	uint64_t run;
	/* The checkpoint to go back to, and the one at the run's end. Without that, it is now. */
	struct moment *from;
	struct moment *to;
	/* A glance at the project, once one was needed. */
	struct moment *now;
	/* Such as "the run of claude at 14:02". */
	const char *description;
};

/* All that has changed since checkpoint `number`. */
int target_since(struct timeline *timeline, uint64_t number, struct target *target,
		 struct error *err);
/* The last run that changed the target's paths, and has not been undone. */
int target_last_run(struct timeline *timeline, struct target *target, struct error *err);

/* Sets `now`, unless it is set. */
int target_glance(struct timeline *timeline, struct target *target, struct error *err);
/* The changes to the target's paths. `now` stands for the end of a run that has none. */
int target_compare(const struct timeline *timeline, const struct target *target,
		   const struct moment *now, struct comparison *changed, struct error *err);

/* Such as "14:02", or with the date if that is not today's. Allocated. */
char *target_time(const struct checkpoint *record);
