/*
 * Netlink requests and replies. The launcher is linked statically, and distributions do not ship
 * libmnl that way. Requests are of fixed shape, so outgrowing the buffer is a bug, and aborts.
 */
#pragma once

#include <linux/netlink.h>
#include <stddef.h>
#include <stdint.h>

/* Several requests for one send. Empty when zeroed. */
struct netlink {
	struct nlmsghdr *current;
	size_t length;
	_Alignas(struct nlmsghdr) char bytes[2048];
};

int netlink_open(int protocol);

/* Starts a request, whose fixed part is `header`. */
void netlink_begin(struct netlink *batch, uint16_t type, uint16_t flags, const void *header,
		   size_t size);
struct nlattr *netlink_put(struct netlink *batch, uint16_t type, const void *value, size_t size);
void netlink_put_u32(struct netlink *batch, uint16_t type, uint32_t value);
void netlink_put_text(struct netlink *batch, uint16_t type, const char *text);
/* What is put between these two becomes part of the attribute. */
struct nlattr *netlink_nest(struct netlink *batch, uint16_t type);
void netlink_end(struct netlink *batch, struct nlattr *nest);

typedef void netlink_reader(const struct nlmsghdr *reply, void *context);

/*
 * Sends the batch and gives each reply to `reader`, which may be NULL. Fails with the errno of the
 * first request that the kernel refused.
 */
int netlink_call(int fd, const struct netlink *batch, netlink_reader *reader, void *context);
