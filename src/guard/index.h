/*
 * Git checks a path when it enters the index, and trusts it from then on. One written there by
 * other means, such as ../x, would have the host's git write outside the project, or run in a
 * repository that is not under guard.
 */
#pragma once

#include <stdbool.h>

/* Whether the index file is well formed, and all its paths stay in the work tree. */
bool index_is_sound(int fd);
