#include "net/layout.h"

#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <stddef.h>

/* 192.0.0.0/29 never leaves a machine (RFC 7335), so it hides no network that a user may allow. */
const struct layout layout_v4 = {
	.family = AF_INET,
	.own = ADDRESS_V4(192, 0, 0, 2),
	.bits = 29,
	.router = ADDRESS_V4(192, 0, 0, 1),
	.destination_offset = offsetof(struct iphdr, daddr),
};

const struct layout layout_v6 = {
	.family = AF_INET6,
	.own = { .s6_addr = { 0xfd, 0x64, 0x65, 0x76, 0x73, 0x62, [15] = 2 } },
	.bits = 64,
	.router = { .s6_addr = { 0xfd, 0x64, 0x65, 0x76, 0x73, 0x62, [15] = 1 } },
	.destination_offset = offsetof(struct ip6_hdr, ip6_dst),
};

bool layout_is_inside(const struct in6_addr *address)
{
	return address_is_loopback(address) || address_equal(address, &layout_v4.own) ||
	       address_equal(address, &layout_v6.own);
}
