/* The TCP connections that the sandbox opens, to the outside or to a host port. */
#pragma once

#include "net/gateway/packet.h"
#include "net/rules.h"

/* `front_is_proxy`: the gateway's own port inside is that of front.h. */
void tcp_open(const struct net_plan *plan, bool front_is_proxy);
/* For raw_open(). */
void tcp_take_syn(const struct syn *syn);
/* Serves a listener that holds its connections back: see net/wire.c. */
void tcp_listen(int listener_fd);
