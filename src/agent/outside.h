/* The agent's own program, run on the host to log in or to renew the login. */
#pragma once

#include "base/host.h"
#include "base/text.h"

/*
 * Starts `words` (NAME=VALUE... PROGRAM ARG...) in "/". It has the user's variables, apart from
 * the `removed` ones and whatever points into the project. Only an `interactive` one has streams.
 */
pid_t outside_start(const struct host *host, const strings *words, const strings *removed,
		    bool interactive, struct error *err);
