/* What an agent needs of a launch that joins a running sandbox. */
#pragma once

#include "plan/plan.h"

/* Call it before the command and after. A file that cannot cross is reported, and stops nothing. */
void agent_share_transcripts(const struct plan *plan);
