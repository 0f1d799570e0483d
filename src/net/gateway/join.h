/* Joins a connection of the sandbox's to the one that was dialled for it. */
#pragma once

#include "net/gateway/dial.h"

/*
 * Takes over both sockets and one of gateway->connections. `head` is NULL, or an HTTP request that
 * was already read from `inside_fd`.
 */
void join(const struct dial *dial, int inside_fd, const char *head);
