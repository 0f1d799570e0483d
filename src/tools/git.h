/*
 * The host's git settings that the profile lets through. The user's global ones are merged into the
 * sandbox's own ~/.gitconfig, and the rest is its system-wide file.
 */
#pragma once

#include "tools/derived.h"

/*
 * Writes "gitconfig" and the files that it names. `ignored` is added to the user's ignore file.
 * Returns the format in which the user signs in this project ("openpgp", "ssh", "x509"), or "".
 */
const char *tools_derive_git(struct deriving *derived, const char *ignored);

/* What tools_derive_git() depends on, apart from files. */
void tools_describe_git(const struct plan *plan, struct buffer *description);
