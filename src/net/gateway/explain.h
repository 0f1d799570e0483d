/* What the gateway would do with a destination. It may look a name up, but never connects. */
#pragma once

#include "net/event.h"
#include "net/rules.h"

struct net_finding {
	/* NET_REACHED when it is allowed; NET_FAILED when the name is, but leads nowhere. */
	struct net_event event;
	/* For people: the reason, with the rule's origin or the option that would allow it. */
	const char *reason;
};

typedef LIST(struct net_finding) net_findings;

/* `text` is HOST[:PORT] or a URL. Gives one finding for each address. */
int net_explain(const struct net_plan *net, const char *text, net_findings *findings,
		struct error *err);
