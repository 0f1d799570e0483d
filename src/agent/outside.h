/* The agent's own program, run on the host to log in, renew the login or index transcripts. */
#pragma once

#include "base/host.h"
#include "base/text.h"

struct outside {
	/* NAME=VALUE... PROGRAM ARG... */
	strings words;
	/* Variables of the user's that it must not get. */
	strings removed;
	/* It gets this process's streams. */
	bool interactive;
	/* Otherwise its standard output, or 0 for none. */
	int output_fd;
};

/* Starts it in "/", without any variable or PATH entry that points into the project. */
pid_t outside_start(const struct host *host, const struct outside *outside, struct error *err);

/* Runs one that is not interactive. If it hangs, it is killed in the end. */
int outside_run(const struct host *host, const struct outside *outside, struct error *err);
