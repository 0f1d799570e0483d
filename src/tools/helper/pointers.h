/*
 * What the project's repositories name outside the project: included files, paths in settings,
 * and the objects of another repository.
 *
 * The guard keeps a sandbox from writing those, so they are the user's word. But after a run
 * without the guard they could be anyone's. So the first such run records them in the project's
 * state, and from then on only the recorded ones are followed.
 */
#pragma once

#include "store/derived.h"

struct pointers {
	struct derived *derived;
	/* There is a record, with these fields. */
	bool recorded;
	strings known;
	/* The record to write. */
	struct buffer seen;
};

struct pointers pointers_open(struct derived *derived);
/* Whether the setting may be followed. If not, and it names a path, that is noted as missed. */
bool pointers_trust(struct pointers *pointers, const char *name, const char *value);
/* Notes the object directories from which `objects` borrows, as after `git clone --shared`. */
void pointers_follow_alternates(struct pointers *pointers, const char *objects);
void pointers_close(struct pointers *pointers);
