/* What the profile does to a file of settings on its way in: filter, lay over, take notes. */
#pragma once

#include "agent/job.h"

/* Whether `rule` is about the settings in a file, which its `value` names. */
bool rules_concern_content(const struct setting *rule);

/*
 * The content that the sandbox is to have at `path`. `source` is the host's real file, or NULL.
 * Notes go to the stamp.
 */
int rules_apply(struct work *work, const char *path, const char *source, struct buffer *content,
		struct error *err);
