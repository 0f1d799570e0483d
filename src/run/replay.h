/* The recent output of a terminal, from which another can be brought to show the same. */
#pragma once

#include "base/text.h"

enum {
	REPLAY_MODES = 10
};

/* Empty when zeroed. */
struct replay {
	struct buffer recent;
	/* For each mode that matters, how the output before `recent` left it: 'h', 'l' or 0. */
	char modes[REPLAY_MODES];
};

void replay_add(struct replay *replay, const char *bytes, size_t length);

/* What to print, without the questions that a terminal would answer a second time. Allocated. */
char *replay_text(const struct replay *replay);

/* What gives a terminal its usual modes back after `output`; "" if that cannot have changed any. */
const char *replay_reset(const char *output);
