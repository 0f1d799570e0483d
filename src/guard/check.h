/* The work of the guard when something has changed. It needs the site's lock. */
#pragma once

#include "guard/site.h"
#include "guard/snapshot.h"

/* Makes the project as it now is the baseline. Only while no sandbox can have written it. */
int check_take(const struct site *site, struct snapshot *baseline, struct error *err);

enum check_extent {
	CHECK_ALL,
	/* Only the files by which a covered config could be bypassed. */
	CHECK_BYPASSES,
};

/* Holds what may not stay, and adds the rest to the baseline. Sets `*held` if it held any. */
int check_project(const struct site *site, struct snapshot *baseline, enum check_extent extent,
		  bool *held, struct error *err);
