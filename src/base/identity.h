/* The user in a user namespace. */
#pragma once

#include <sys/types.h>

/* Gives a process that has just made a user namespace the ids that it had before. Sets errno. */
int identity_map(uid_t uid, gid_t gid);

/*
 * The sandbox can leave files whose modes deny their own owner. To use them as they are, this
 * enters a user namespace with only the user in it. That gives no right over anyone else's files,
 * and none to programs started from here. The process must have only one thread.
 */
void identity_override_modes(void);
