/*
 * The record of a running sandbox: a directory run/N in the project's state.
 *
 *   sandbox  the version of this format, then NAME=VALUE lines and a NUL
 *   init     the socket on which init takes sessions (sandbox/protocol.h)
 *
 * Features keep their own files and sockets beside these. The supervisor locks the directory to
 * claim it and `sandbox` to show that it is alive, so a record does not outlive it, whatever
 * becomes of pids. Both are used again: freeing a disk block can take longer than a whole launch.
 */
#pragma once

#include <time.h>

#include "base/text.h"
#include "store/store.h"

#define RUNNING_FOREGROUND "foreground"
#define RUNNING_UP "up"
#define RUNNING_DETACHED "detached"
/* An `up` whose init has gone, and whose supervisor is finishing. */
#define RUNNING_ENDING "ending"

struct running {
	const char *project;
	const char *profile;
	/* Only for showing and measuring; a sandbox is joined and stopped through its socket. */
	pid_t init_pid;
	time_t started;
	/* One of the four above. */
	const char *kind;
	/* Equal for equal plans. */
	uint64_t fingerprint;

	const char *directory;
	int dir_fd;
	/* Only the supervisor's. */
	int record_fd;
};

typedef LIST(struct running) running_list;

/* Writes the record, and makes `listener_fd` listen in it. */
int running_add(const struct store *store, struct running *running, int listener_fd,
		struct error *err);
/* Removes the sockets. The locks last until exit, so `stop` can tell when the state is free. */
void running_remove(struct running *running);
/* Removes the spare directories. Call it only after store_leave() returned true. */
void running_sweep(const struct store *store);

/*
 * One `up` of a profile starts at a time. Waits, and returns a lock on up/PROFILE in the state,
 * which is to be held until the setup has run.
 */
int running_take_turn(const struct host *host, const char *profile, struct error *err);
/* Waits while an `up` is still starting. */
void running_await_setup(const struct running *running);

/* The running sandboxes of the host's project or, with `everywhere`, of all; oldest first. */
running_list running_find(const struct host *host, bool everywhere);

/* Whether its supervisor is still there. */
bool running_is_alive(int dir_fd);

/* Binds or connects a socket to `name` in a record, however long its path. Fail with errno set. */
int running_listen(int dir_fd, const char *name, int socket_fd);
int running_connect(int dir_fd, const char *name, int socket_fd);
/* Whether some process has that socket. It notices nothing. */
bool running_is_served(int dir_fd, const char *name);

#define RUNNING_INIT_SOCKET "init"
