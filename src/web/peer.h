/* Who is at the other end of a TCP connection on loopback. */
#pragma once

#include <sys/types.h>

/* The user who made the client's socket. Fails with errno set if that is closed or elsewhere. */
int peer_user(int fd, uid_t *uid);
