/* Questions to the user's programs on the host. The answers are never cached. */
#pragma once

#include "base/host.h"

/*
 * Prints the answer to `verb` as NUL-ended fields:
 *
 *   print       what the command in `words` prints
 *   gpg-socket  the path of gpg-agent's restricted socket
 *   gpg         that, with the agent started; then the user's own public keys, and their trust
 *   nix         nothing, but it fails if the user is one of Nix's trusted users
 */
int credentials_answer(const char *verb, const char *project, const char *const *words,
		       struct error *err);

/*
 * Runs `argv` in "/", with `env` or else this process's variables. Returns what it printed,
 * allocated and without white space at the end, or NULL if it failed.
 */
char *ask_program(const struct host *host, const char *const *argv, const char *const *env,
		  struct error *err);
