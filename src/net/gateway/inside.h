/*
 * New sockets in the sandbox's network. A process that enters it cannot come back, so a child does,
 * and hands them out. It stays outside the sandbox in every other respect.
 */
#pragma once

#include "base/error.h"

/* `member_fd` is any socket of that network. */
int inside_open(int member_fd, struct error *err);
void inside_close(void);

/* A TCP socket. Fails with errno set. */
int inside_socket(int family);
