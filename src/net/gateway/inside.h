/*
 * New sockets in the sandbox's network. A process that enters it cannot come back, so a child does,
 * and hands them out. It stays outside the sandbox in every other respect.
 */
#pragma once

#include "net/gateway/gateway.h"

/* Returns the descriptor for inside_socket(). */
int inside_start(const struct gateway *gateway, struct error *err);

/* A TCP socket. Fails with errno set. */
int inside_socket(int inside_fd, int family);
