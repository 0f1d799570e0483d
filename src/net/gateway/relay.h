/* Carries a TCP connection between two sockets, with its half-closes, resets and back-pressure. */
#pragma once

#include "net/gateway/gateway.h"
#include "net/gateway/inspect.h"

void relay_open(struct gateway *gateway);

/* Prepares an inside socket, or the listener that it will come from. */
void relay_tune(int fd);

/*
 * Takes over both sockets and one of gateway->connections, and frees the other two arguments, which
 * may be NULL. What the sandbox sends has to pass `inspector`, and `preface` goes out before it.
 */
void relay_start(struct gateway *gateway, int inside_fd, int outside_fd,
		 struct inspector *inspector, char *preface);

/* How many connections have not yet passed on the sandbox's last byte. */
size_t relay_sending(const struct gateway *gateway);
