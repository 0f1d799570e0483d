/* Finds and reads every guarded file in the project, and in the git metadata shared with it. */
#pragma once

#include "guard/site.h"
#include "guard/snapshot.h"

struct scan {
	/* Sorted. */
	entry_list files;
	/* The directories that git would take for its own. */
	strings git_dirs;
	/* Changes when a ref does. */
	uint64_t refs_stamp;
};

enum scan_trust {
	/* No sandbox has had a turn: every link is the user's, and its target is guarded too. */
	SCAN_TRUSTING,
	/* Only links that are as in the baseline lead on, or a new one could enlist any file. */
	SCAN_WARY,
};

/* Goes by the rules and lessons of `baseline`. */
int scan_project(const struct site *site, const struct snapshot *baseline, enum scan_trust trust,
		 struct scan *scan, struct error *err);

/* Whether an absolute path lies where the scan looks. */
bool scan_reaches(const struct host *host, const struct snapshot *baseline, const char *path);
