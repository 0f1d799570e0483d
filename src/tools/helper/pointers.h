/*
 * What the project's repositories name outside the project: included files, paths in settings,
 * and the objects of another repository.
 *
 * These count as the user's word if they were there before any sandbox could write the file, and
 * are recorded in the project's state then. One that comes later has passed the guard. It is
 * followed only if it can give little away: an include, which comes filtered, or a file that is
 * named like an ignore file or a template. After a run without the guard, not even those are.
 */
#pragma once

#include "store/derived.h"

struct pointers {
	struct derived *derived;
	/* The fields of the record, and how many it had. */
	strings known;
	size_t stored;
};

struct pointers pointers_open(struct derived *derived);
/* Whether a setting in `file` may be followed. If not, and it names a path, that is noted as
 * missed. */
bool pointers_trust(struct pointers *pointers, const char *file, const char *name,
		    const char *value);
/* Notes the object directories from which `objects` borrows, as after `git clone --shared`. */
void pointers_follow_alternates(struct pointers *pointers, const char *objects);
void pointers_close(struct pointers *pointers);
