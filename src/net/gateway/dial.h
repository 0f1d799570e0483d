/* A connection from the host, on the sandbox's behalf. Every one of them starts here. */
#pragma once

#include "net/gateway/upstream.h"
#include "net/gateway/wait.h"

enum {
	DIAL_ADDRESSES_MAX = 4
};

struct dial {
	/* Called exactly once, perhaps before dial_start() returns. It may free the dial. */
	void (*done)(void *context);
	void *context;

	/* The result: a socket for the caller, or -1 and an errno. */
	int fd, failure;
	struct net_target target;
	struct net_verdict verdict;
	const struct proxy *proxy;
	/* `fd` is no tunnel, but leads to a proxy that expects the HTTP request itself. */
	bool forwarding;

	/* What is left to try, last first. */
	struct in6_addr addresses[DIAL_ADDRESSES_MAX];
	size_t address_count;
	struct event event;
};

/* Checks the policy, connects and logs the outcome. `name` is as for names_judge(). */
void dial_start(struct dial *dial, const char *name, const struct endpoint *dialled);
