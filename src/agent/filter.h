/*
 * An agent that resumes a conversation takes its permissions, directories and scheduled work from
 * the transcript. So a line that the sandbox wrote reaches the host only through this filter.
 */
#pragma once

#include "agent/helper.h"

/* Whether the agent reads records from a file of this name. */
bool filter_concerns(const char *path);

/*
 * Changes the line in place, by the rules `records` and `withhold`. It keeps its length, since
 * Codex refers to places in a transcript by their offsets. Returns false if it is not valid JSON.
 */
bool filter_line(const struct helper *helper, char *line, size_t length);
