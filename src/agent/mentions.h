/* The commands, paths, URLs and variables that settings mention, as notes for the launcher. */
#pragma once

#include "agent/document.h"
#include "agent/helper.h"

/* Whether a rule is about those. It leaves its file as it is, so that need not be copied. */
bool mentions_concern(const struct setting *rule);

/* `path` is the rules' FILE, and `writer` the host's file, or "". `tree` may be NULL. */
void mentions_note(struct helper *helper, const char *path, const char *writer, json_t *tree);
