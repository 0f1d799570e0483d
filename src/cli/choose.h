/* Which running sandboxes a command is about. */
#pragma once

#include "cli/invocation.h"
#include "store/running.h"

/* This project's or, with `everywhere`, all; only those of --profile, if that was given. */
int choose_running(struct invocation *invocation, bool everywhere, running_list *chosen,
		   struct error *err);

/* One of `candidates`, which must all have one profile: an `up`, or else the newest. */
const struct running *choose_one(const running_list *candidates, struct error *err);
