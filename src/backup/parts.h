/* The parts of a project's state, and which of them a backup carries. docs/state.md has more. */
#pragma once

#include <stdbool.h>

struct part {
	/* Its path in the state. */
	const char *name;
	/* What `destroy` calls it; NULL if it is not worth naming. */
	const char *description;
	/* It is saved and restored. A part that host-side code obeys must never be. */
	bool carried;
};

#define PART_RECORD "project"
#define PART_REPLACED "replaced"

/* Ends with a part without a name. */
extern const struct part parts[];

/* The carried part that `path` is or lies in; NULL if there is none, or if it is left behind. */
const struct part *part_carrying(const char *path);
/* Whether some part is `name` or lies in it. */
bool part_is_known(const char *name);
