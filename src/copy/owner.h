/* The sandbox can leave files whose modes deny their own owner. */
#pragma once

#include "base/host.h"

/*
 * Enters a user namespace with only the user in it, where no mode denies them what they own. It
 * gives no right over anyone else's files, and none to programs started from here.
 */
int owner_become(const struct host *host);
