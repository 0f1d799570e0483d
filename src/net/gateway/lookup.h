/*
 * Look-ups with the host's own resolver, so that its hosts file and its VPN's names hold. They
 * block and they read files, so a child does them, each on a thread.
 *
 * A request has the DNS type as its type, a number as its value and the name as its text. The reply
 * has the same value, an ns_rcode as its type, and as its text the addresses or a whole DNS reply.
 */
#pragma once

#include <arpa/nameser.h>

#include "base/message.h"

enum {
	/* In place of a DNS type: the addresses of both families, from getaddrinfo(). */
	LOOKUP_ADDRESSES = 0,
	/* At a time. Each gets a thread at once, so that none is late for having waited. */
	LOOKUPS_MAX = 256,
	LOOKUP_ADDRESSES_MAX = 32,
};

/* Starts the child, and returns the socket that takes requests. */
int lookup_start(struct error *err);
