/* The host's own proxies, and what goes through them. Nothing here does input or output. */
#pragma once

#include "net/gateway/policy.h"

struct proxy {
	/* Its port is 0 when there is none. */
	struct destination at;
	/* A header line, or empty. */
	const char *authorization;
};

struct upstream {
	/* `plain` takes port 80, and `secure` every other. */
	struct proxy secure, plain;
	/* NO_PROXY */
	LIST(struct destination) direct;
};

int upstream_configure(struct upstream *upstream, const struct net_plan *net, struct error *err);

/* NULL when the target is dialled directly. For port 0: whether some port would take a proxy. */
const struct proxy *upstream_for(const struct upstream *upstream, const struct target *target);
