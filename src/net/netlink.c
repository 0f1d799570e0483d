#include "net/netlink.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

int netlink_open(int protocol)
{
	return socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC | SOCK_NONBLOCK, protocol);
}

static void *append(struct netlink *batch, const void *bytes, size_t size)
{
	char *place = batch->bytes + batch->length;

	if (NLMSG_ALIGN(size) > sizeof batch->bytes - batch->length)
		abort();
	memcpy(place, bytes, size);
	batch->length += NLMSG_ALIGN(size);
	batch->current->nlmsg_len =
		(uint32_t)(batch->bytes + batch->length - (char *)batch->current);
	return place;
}

void netlink_begin(struct netlink *batch, uint16_t type, uint16_t flags, const void *header,
		   size_t size)
{
	struct nlmsghdr request = { .nlmsg_type = type, .nlmsg_flags = NLM_F_REQUEST | flags };

	batch->current = (void *)(batch->bytes + batch->length);
	append(batch, &request, sizeof request);
	append(batch, header, size);
}

struct nlattr *netlink_put(struct netlink *batch, uint16_t type, const void *value, size_t size)
{
	struct nlattr head = { .nla_len = (uint16_t)(sizeof head + size), .nla_type = type };
	struct nlattr *attribute = append(batch, &head, sizeof head);

	append(batch, value, size);
	return attribute;
}

void netlink_put_u32(struct netlink *batch, uint16_t type, uint32_t value)
{
	netlink_put(batch, type, &value, sizeof value);
}

void netlink_put_text(struct netlink *batch, uint16_t type, const char *text)
{
	netlink_put(batch, type, text, strlen(text) + 1);
}

struct nlattr *netlink_nest(struct netlink *batch, uint16_t type)
{
	return netlink_put(batch, type | NLA_F_NESTED, "", 0);
}

void netlink_end(struct netlink *batch, struct nlattr *nest)
{
	nest->nla_len = (uint16_t)(batch->bytes + batch->length - (char *)nest);
}

int netlink_call(int fd, const struct netlink *batch, netlink_reader *reader, void *context)
{
	_Alignas(struct nlmsghdr) char replies[8192];
	int failure = 0;
	ssize_t length;

	if (send(fd, batch->bytes, batch->length, 0) < 0)
		return -1;
	/* The kernel does the work within these calls, so there is never anything to wait for. */
	while ((length = recv(fd, replies, sizeof replies, 0)) > 0) {
		for (size_t at = 0; at < (size_t)length;) {
			const struct nlmsghdr *reply = (void *)(replies + at);

			if (reply->nlmsg_type == NLMSG_ERROR || reply->nlmsg_type == NLMSG_DONE)
				failure = failure ? failure : -*(const int *)(reply + 1);
			else if (reader)
				reader(reply, context);
			at += NLMSG_ALIGN(reply->nlmsg_len);
		}
	}
	if (errno != EAGAIN)
		return -1;
	errno = failure;
	return failure ? -1 : 0;
}
