/*
 * Wires a new network namespace. It has no link to any other: the gateway, outside, holds sockets
 * that were made in it, and they are the only way out.
 */
#pragma once

#include "base/message.h"
#include "net/rules.h"

/* The descriptors of a handover, in order. One more comes last, for routes_offline(). */
enum {
	/* Where diverted connections arrive, or proxy requests. */
	WIRE_TCP,
	WIRE_UDP,
	/* For listeners_list(). */
	WIRE_DIAG,
	/* A raw TCP socket for each of the kernel's families, then each host port's listener. */
	WIRE_OTHERS,
};

/*
 * Call it in the namespace, with capabilities. Unless the mode is `none`, it fills `handover`,
 * whose value is 0, or the errno for which traffic cannot be diverted: then `env` names WIRE_TCP as
 * the proxy.
 */
int net_wire(const struct net_plan *net, struct message *handover, strings *env, struct error *err);

/* Makes a socket of the namespace listen as the host's `port`. Fails with errno set. */
int wire_host_port(int fd, uint16_t port);
