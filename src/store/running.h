/*
 * The record of a running sandbox: a directory run/ID in the project's state, which its supervisor
 * keeps locked. So a record is alive exactly as long as the supervisor, whatever becomes of pids.
 *
 *   sandbox  the version of this format, then NAME=VALUE lines
 *   init     the socket on which init takes sessions (sandbox/protocol.h)
 *
 * Features keep their own files and sockets beside these.
 */
#pragma once

#include <time.h>

#include "base/text.h"
#include "store/store.h"

struct running {
	const char *project;
	const char *profile;
	/* Only for showing and measuring; a sandbox is joined and stopped through its socket. */
	pid_t init_pid;
	time_t started;
	/* "foreground", "up" or "detached". */
	const char *kind;
	/* Equal for equal plans. */
	uint64_t fingerprint;

	const char *directory;
	int dir_fd;
};

typedef LIST(struct running) running_list;

/* Writes the record, and makes `listener_fd` listen in it. */
int running_add(const struct store *store, struct running *running, int listener_fd,
		struct error *err);
void running_remove(const struct store *store, struct running *running);
/* Removes what killed supervisors left. Call it only after store_leave() returned true. */
void running_sweep(const struct store *store);

/* The running sandboxes of the host's project or, with `everywhere`, of all; oldest first. */
running_list running_find(const struct host *host, bool everywhere);

/* Binds or connects a socket to `name` in a record, however long its path. Fail with errno set. */
int running_listen(int dir_fd, const char *name, int socket_fd);
int running_connect(int dir_fd, const char *name, int socket_fd);

#define RUNNING_INIT_SOCKET "init"
