/*
 * A sandbox for commits.sh, which runs git on a repository. It has the system, git as "$GIT",
 * the given rows, and no network or home.
 */
#pragma once

#include "base/host.h"
#include "plan/mount.h"

struct jail {
	const struct host *host;
	mount_list rows;
	strings arguments;
	/* Regular files, or -1. The first is read from its start. */
	int in_fd;
	int out_fd;
	/* Git waits for ever on a FIFO. */
	int timeout_s;
};

/* Fails, with what the script said, unless that succeeds. */
int jail_run(const struct jail *jail, struct error *err);
