/*
 * Writing a merge's steps to the project. Each is one rename, unlink, mkdir or rmdir. So after a
 * kill or a full disk every path is in one of its two states, and merging the same changes again,
 * forwards or backwards, ends the job either way. The caller first saves both states in snapshots.
 */
#pragma once

#include "snapshot/merge.h"

/* Removes the half-written file that a kill may have left in the project. */
void steps_tidy(const struct side *project, const change_list *steps);

/* Fails if a file that a step would replace has been saved since the merge was started. */
int steps_check_fresh(const struct merge *merge, struct error *err);

/* Whether a new directory keeps the setgid bit that it gets from the one around it. */
enum setgid {
	SETGID_INHERITED,
	SETGID_AS_SAVED
};

/* Carries out sorted steps, following no link. */
int steps_perform(const struct side *project, const change_list *steps, enum setgid setgid,
		  struct error *err);
