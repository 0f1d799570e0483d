/* The sandbox's home has the path of the user's, so a file written there seems to be on the host.
 */
#pragma once

#include <time.h>

#include "plan/plan.h"

/* Where the sandbox's home is on the host; NULL if it is not kept. */
const char *home_directory(const struct plan *plan);

/* The time that a file made now would get. */
struct timespec home_clock(void);
/* Names the visible files that were written in the home since then, and says where they are. */
void home_report(const struct plan *plan, struct timespec since);
