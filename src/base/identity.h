/* The user in a user namespace. */
#pragma once

#include <sys/types.h>

/* Gives a process that has just made a user namespace the ids that it had before. Sets errno. */
int identity_map(uid_t uid, gid_t gid);
