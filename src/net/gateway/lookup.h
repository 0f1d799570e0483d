/*
 * Look-ups with the host's own resolver, so that its hosts file and its VPN's names hold. They
 * block and they read files, so a child does them, each on a thread.
 */
#pragma once

#include <arpa/nameser.h>

#include "net/gateway/gateway.h"

enum {
	/* In place of a DNS type: the addresses of both families, from getaddrinfo(). */
	LOOKUP_ADDRESSES = 0,
	/* At a time. Each gets a thread at once, so that none is late for having waited. */
	LOOKUPS_MAX = 256,
	LOOKUP_ADDRESSES_MAX = 32,
	LOOKUP_MESSAGE_SIZE_MAX = 16384,
};

struct lookup_request {
	uint32_t id;
	uint16_t type;
	char name[NAME_SIZE];
};

/* It is sent only as far as it is filled. */
struct lookup_reply {
	uint32_t id;
	ns_rcode code;
	union {
		struct in6_addr addresses[LOOKUP_ADDRESSES_MAX];
		uint8_t message[LOOKUP_MESSAGE_SIZE_MAX];
	};
};

/* Starts the child, and returns the socket that takes requests. */
int lookup_start(const struct gateway *gateway, struct error *err);
