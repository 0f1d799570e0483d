/* The TCP connections that the sandbox opens, to the outside or to a host port. */
#pragma once

#include "net/gateway/gateway.h"

/* Starts reading the raw sockets. */
void tcp_open(struct gateway *gateway);
/* Serves a listener that holds its connections back: see net/wire.c. */
void tcp_listen(struct gateway *gateway, int listener_fd);
