/*
 * A sandbox can rewrite the working directory in a transcript that it shares with the host. So the
 * state remembers which transcripts the project has had, and none of them passes to another.
 */
#pragma once

#include "agent/job.h"

/* `path` starts at the agent's directory of transcripts. Fails with errno set. */
int claim_make(const struct work *work, const char *path);

/* Whether some project has had this transcript although `directory` is not in that project. */
bool claim_contradicts(const struct work *work, const char *path, const char *directory);
