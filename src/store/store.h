/*
 * One project's state: $XDG_STATE_HOME/dev-sandbox/projects/NAME-HASH, mode 0700.
 *
 *   project        the format version and the project's path; locked shared while in use
 *   homes/PROFILE  the sandbox's home                 (written by the sandbox)
 *   private/HASH*  what `private` puts over a path    (written by the sandbox)
 *   trust/         the accepted versions of .dev-sandbox.ini
 *
 * Other subjects keep a directory of their own beside these; docs/state.md lists them all.
 *
 * The order of locks. A process waits for a lock only while it holds none from further down:
 *
 *   1. those beside projects/: unfinished/, ssh/, and the directory itself (the web server's)
 *   2. `project`; only a shared lock is ever waited for
 *   3. run/plans, which a supervisor holds for its whole life (store/running.h)
 *   4. copies/, and then one copy; undo/
 *   5. guard/
 *   6. one cache: a directory of derived files, a login, an agent's transcripts, or apt/
 *   7. those held for a moment and around nothing else: a log, a list of ports, a cgroup's parent
 *
 * A lock that only shows its holder to be alive, such as that on run/N, is tried and never waited
 * for. A launch waits for supervisors, so it holds nothing below 2 when `enter` returns.
 */
#pragma once

#include <stdbool.h>

#include "base/host.h"
#include "base/text.h"

enum {
	STORE_FORMAT = 1
};

struct store {
	const char *path;
	int dir_fd;
	/* The `project` file. */
	int lock_fd;
};

/* Where `name` is or would be in this project's state; "" for the state itself. Allocated. */
char *store_path(const struct host *host, const char *name);
/* The state of any project, allocated; and whether it is there. */
char *store_path_of(const struct host *host, const char *project);
bool store_exists(const struct host *host, const char *project);
/* The nearest project with a state that the real `path` lies in, allocated; or NULL. */
char *store_project_around(const struct host *host, const char *path);

/* Opens a directory of the state (O_PATH), with "" the state. Creates nothing, and sets errno. */
int store_look(const struct host *host, const char *name);

/* Opens the project's state, creating it at first use, and marks it as in use until exit. */
int store_open(const struct host *host, struct store *store, struct error *err);

/* Opens a directory in the state (O_PATH), creating it when it is missing. */
int store_directory(const struct store *store, const char *name, struct error *err);
/* The same, and waits for a lock on it that lasts until it is closed. */
int store_lock(const struct store *store, const char *name, struct error *err);

/*
 * Ends this process's use. True when it was the last user, and then nobody else opens the state
 * until store_close().
 */
bool store_leave(const struct store *store);
void store_close(struct store *store);

/* The project that the state directory `dir_fd` belongs to. Allocated; NULL with `err` set. */
char *store_project(int dir_fd, struct error *err);

/* The paths of all projects' state directories. */
strings store_all(const struct host *host);

/* The projects of those that can be read, sorted. */
strings store_projects(const struct host *host);
