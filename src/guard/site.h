/* What the parts of the guard work on: one project, and guard/ in its state. */
#pragma once

#include "base/host.h"

/* In guard/: a file for each run that has yet to be checked. */
#define SITE_OPEN "open"

struct site {
	const struct host *host;
	int project_fd;
	int guard_fd;
};

/* Returns 1, or 0 if the guard has kept nothing for this project. */
int site_open(const struct host *host, struct site *site, struct error *err);
void site_close(struct site *site);

/* Waits until no other process reads or changes guard/. */
int site_lock(const struct site *site, struct error *err);
void site_unlock(const struct site *site);

/* The absolute form of a path from guard_relative(). Allocated. */
char *site_path(const struct site *site, const char *path);

/* Tells a directory from one that has taken its place. Allocated. */
char *site_identity(const struct site *site, const char *path);
