/* Carries a TCP connection between two sockets, with its half-closes, resets and back-pressure. */
#pragma once

#include "net/gateway/gateway.h"
#include "net/gateway/inspect.h"

void relay_open(struct gateway *gateway);

/* Prepares an inside socket, or the listener that it will come from. */
void relay_tune(int inside_fd);

/*
 * Takes over both sockets, one of gateway->connections and the inspector, which what the sandbox
 * sends has to pass. `preface` goes out before that. Either may be NULL.
 */
void relay_start(struct gateway *gateway, int inside_fd, int outside_fd,
		 struct inspector *inspector, const char *preface);

/* How many connections have not yet passed on the sandbox's last byte. */
size_t relay_sending(const struct gateway *gateway);
