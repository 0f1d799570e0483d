/* The fixed addresses and numbers of the sandbox's private network. */
#pragma once

#include "net/rules.h"

enum {
	/* The mark of packets that the gateway makes. Setting one takes a capability. */
	LAYOUT_MARK = 1,
};

/* One address family of it. */
struct layout {
	int family;
	/* The sandbox's own address, and the size of its network. */
	struct in6_addr own;
	uint8_t bits;
	/* The default route's next hop. For IPv4 it is NET_NAME_SERVER too. */
	struct in6_addr router;
	/* Where a packet holds its destination. */
	uint32_t destination_offset;
};

extern const struct layout layout_v4, layout_v6;

/* Whether traffic to this address stays in the sandbox. */
bool layout_is_inside(const struct in6_addr *address);
