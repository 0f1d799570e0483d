/* Which changes to git's settings need no review. */
#pragma once

#include "guard/gitconfig.h"

enum origin {
	/* The sandbox could write the file. */
	ORIGIN_SANDBOX,
	/* The same, but the repository is new, so there is no push of the user's to redirect. */
	ORIGIN_NEW,
	/* The file was covered: the sandbox could reach it only as the host was replacing it. */
	ORIGIN_HOST,
};

struct change {
	const struct site *site;
	const struct snapshot *baseline;
	const char *git_dir;
	enum origin origin;
	pair_list before;
	pair_list after;
};

/* Whether a key that changed in a file that the host reads may stay as it is now. */
bool policy_passes(const struct change *change, const char *key);

/* Whether core.worktree in `after`, if it is set, leads into the project by way of no link. */
bool policy_tree_is_safe(const struct change *change);

/* Whether one that changed in the sandbox's own copy is given to the host. */
bool policy_flows(const struct change *change, const char *key);
