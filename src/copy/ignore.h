/*
 * Which files git ignores, worked out during a walk. Git is not asked, because a sandbox may have
 * written the repository. Without a repository, .gitignore files count all the same.
 */
#pragma once

#include "base/host.h"
#include "copy/pattern.h"
#include "copy/side.h"

/* What holds in one directory. */
struct ignore {
	/* Where to look when none of `patterns` matches; NULL at the top of a work tree. */
	const struct ignore *outer;
	const char *directory;
	pattern_list patterns;
	/* The directory is ignored, so all in it is, but for what git tracks. */
	bool all;
	const char *work_tree;
	strings tracked;
	/* The text of the user's core.excludesFile, or NULL. */
	const char *personal;
};

/* What holds above the project. */
struct ignore ignore_start(const struct host *host);

/* Goes down into `directory`, whose entries are `children`. */
struct ignore ignore_enter(const struct ignore *outer, const struct side *side,
			   const char *directory, const child_list *children);

/* For an entry of the directory. */
bool ignore_matches(const struct ignore *ignore, const struct child *child);
