/* The agent's own program, run on the host to log in, renew the login or index transcripts. */
#pragma once

#include "base/host.h"
#include "base/text.h"

/*
 * Starts `words` (NAME=VALUE... PROGRAM ARG...) in "/". It has the user's variables, apart from
 * the `removed` ones and whatever points into the project. Only an `interactive` one has streams.
 */
pid_t outside_start(const struct host *host, const strings *words, const strings *removed,
		    bool interactive, struct error *err);

/* Waits for one that is not interactive, or kills it in the end. `meanwhile` may be NULL. */
void outside_await(pid_t pid, void (*meanwhile)(void *context), void *context);
