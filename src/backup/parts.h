/* The parts of a project's state: the core's, and those that the features report. */
#pragma once

#include "cli/report.h"

#define PART_RECORD "project"
#define PART_REPLACED "replaced"

/* Ends with a part without a name. */
const struct state_part *parts_all(void);

/* The carried part that `path` is or lies in; NULL if there is none, or if it is left behind. */
const struct state_part *part_carrying(const char *path);
/* Whether `name` is dev-sandbox's own: some part is it, or lies in it. */
bool part_is_known(const char *name);
