/* Who started dev-sandbox, and where things are on this machine. Directories are real paths. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct host {
	uid_t uid;
	gid_t gid;
	const char *user;
	/* The comment field of the user's passwd entry. */
	const char *full_name;
	const char *group;
	const char *shell;
	const char *home;
	/* $HOME as the user spells it, perhaps through a link. */
	const char *home_spelled;
	/* NULL when the current directory has been removed. */
	const char *cwd;
	/* NULL until host_find_project(). */
	const char *project;

	const char *executable;
	/* The installation: bin, libexec and share are in it. */
	const char *prefix;
	/* $XDG_CONFIG_HOME/dev-sandbox as spelled; it need not exist. */
	const char *config_dir;
	/* $XDG_STATE_HOME/dev-sandbox; it need not exist. */
	const char *state_dir;
};

int host_probe(struct host *host, struct error *err);

/* Takes `chosen`, or without one the enclosing git work tree, else the current directory. */
int host_find_project(struct host *host, const char *chosen, struct error *err);

/* The same host with another project. */
struct host host_in(const struct host *host, const char *project);
/* The current directory if that is in the project, and otherwise the project. */
const char *host_place_in_project(const struct host *host);

/* A path that the user typed, made absolute. Allocated. */
char *host_typed_path(const struct host *host, const char *path);
/* `path` with the home in place of a leading "~/", and the reverse. Allocated. */
char *host_expand_home(const struct host *host, const char *path);
char *host_shorten_home(const struct host *host, const char *path);
/* NAME in the directory that `variable` names, or else in `usual` in the home. Allocated. */
char *host_movable_path(const struct host *host, const char *variable, const char *usual,
			const char *name);

/* PREFIX/libexec/dev-sandbox/NAME and PREFIX/share/dev-sandbox/NAME, allocated. */
char *host_libexec(const struct host *host, const char *name);
char *host_share(const struct host *host, const char *name);

/*
 * A program on the host's PATH, allocated, or NULL. Passes over what lies in the project or in
 * dev-sandbox's state, where a sandbox may have put it (node_modules/.bin, a virtualenv).
 */
char *host_find_program(const struct host *host, const char *name);
