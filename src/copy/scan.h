/* What has changed in a copy. It takes each file's status, and reads only those that differ. */
#pragma once

#include "copy/copy.h"
#include "snapshot/change.h"

struct findings {
	/* Sorted. */
	change_list changes;
	/* Ignored files have changed, and are not among `changes`. */
	bool ignored;
	/* Each .git that was made inside. None is ever among `changes`. */
	strings repositories;
};

int scan_copy(struct copy *copy, bool with_ignored, struct findings *findings, struct error *err);

/* For renames.h: the source files that the user has added since the copy was made. */
int scan_additions(void *copy, change_list *added, struct error *err);
