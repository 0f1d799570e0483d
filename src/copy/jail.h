/*
 * A sandbox for our own scripts that run git on a repository. It has the system, git as "$GIT",
 * the given rows, and no network, home or work tree.
 */
#pragma once

#include "base/host.h"
#include "plan/mount.h"

struct jail {
	const struct host *host;
	mount_list rows;
	/* For `sh -e`, and its arguments. */
	const char *script;
	strings arguments;
	/* Regular files, or -1. */
	int in_fd;
	int out_fd;
	/* Git waits for ever on a FIFO. */
	int timeout_s;
};

/* Fails, with what the script said, unless that succeeds. */
int jail_run(const struct jail *jail, struct error *err);
