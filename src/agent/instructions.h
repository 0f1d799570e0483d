/* Instructions such as CLAUDE.md: those above the project, and the files that they import. */
#pragma once

#include "agent/helper.h"

/* Notes the files that the rule `instructions` names, with their imports. */
void instructions_find(struct helper *helper);

/* Whether the rule `imports` covers the file that the sandbox has at `path`. */
bool instructions_have_imports(const struct helper *helper, const char *path);
/* Each PATH of an @PATH in the file `real`, as it is written. */
strings instructions_imports(const char *real);
/* Notes one import of the file `real`, and what that imports in turn. */
void instructions_follow(struct helper *helper, const char *real, const char *import);
