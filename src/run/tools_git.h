/*
 * The sandbox's system-wide git settings: those of the host's system and global files that the
 * profile lets through. That leaves ~/.gitconfig to the sandbox.
 */
#pragma once

#include "run/tools_derived.h"

/*
 * Writes "gitconfig" and the files that it names. `ignored` is added to the user's ignore file.
 * Returns the format in which the user signs in this project ("openpgp", "ssh", "x509"), or "".
 */
const char *tools_derive_git(struct derived *derived, const char *ignored);

/* What tools_derive_git() depends on, apart from files. */
void tools_describe_git(const struct plan *plan, struct buffer *description);
