/* Where a path on the host leads, and by which links: a sandbox may have made one of them. */
#pragma once

#include "plan/mount.h"

struct resolved {
	/* The real path; beyond a name that is missing, the rest as it was spelled. */
	char *path;
	/* A MOUNT_LINK row for each link on the way. */
	mount_list links;
	/* Why it cannot be reached (an errno), or 0. */
	int failure;
	bool file;
};

struct resolved resolve_path(const char *path);
/* Whether a link on the way lies in `directory`. */
bool resolved_by_link_in(const struct resolved *resolved, const char *directory);

/* Whether the user, and so a sandbox that is given the place, can change or replace `path`. */
bool resolve_is_changeable(const char *path);

/* After EACCES at `path`: the directory that denied it, if that is the user's own. Else NULL. */
const char *resolve_closed_directory(const char *path);
