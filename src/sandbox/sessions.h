/* Init's life once it is confined: it leads the first session and forks a leader for each other. */
#pragma once

#include "sandbox/init.h"

/* Returns when the sandbox is to end. */
int sessions_serve(const struct init *sandbox);
