/* What the request server knows of its sandbox's plan. The supervisor passes it on as fields. */
#pragma once

#include "plan/plan.h"

struct view {
	/* Only `host`, `profile`, `nested`, `guard`, `covers` and `mounts`, whose rows have no
	 * `parent`. */
	struct plan plan;
	/* The name of the network's mode, and what its rules allow. */
	const char *network;
	strings allowed;
	/* The name of the copy that it works on, or NULL. */
	const char *copy;
};

struct buffer view_encode(const struct plan *plan);
int view_decode(int fd, const struct host *host, struct view *view, struct error *err);
