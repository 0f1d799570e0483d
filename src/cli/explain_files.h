/* The file system's part of `explain`. */
#pragma once

#include <jansson.h>

#include "plan/plan.h"

void explain_files_print(const struct plan *plan);
json_t *explain_files_json(const struct plan *plan);
/* Says whether the host's file can be reached, and why. `word` is its path as the user typed it. */
void explain_files_path(const struct plan *plan, const char *word, bool json);

/* An origin as it is shown: a shipped file is named without the installation's path. */
const char *explain_origin(const struct plan *plan, const char *origin);
