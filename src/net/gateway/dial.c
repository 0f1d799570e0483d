#include "net/gateway/dial.h"

#include <string.h>
#include <sys/param.h>

#include "net/gateway/journal.h"
#include "net/gateway/names.h"
#include "net/gateway/quota.h"
#include "net/socket.h"

static void connect_next(struct dial *dial);

static void finish(struct dial *dial, enum net_outcome outcome, int failure)
{
	if (failure && dial->fd >= 0)
		close(take_fd(&dial->fd));
	dial->failure = failure;
	journal_record(&dial->target, outcome);
	dial->done(dial->context);
}

static void on_proxy_addresses(const struct answer *answer, void *context)
{
	struct dial *dial = context;

	for (size_t i = MIN(answer->count, DIAL_ADDRESSES_MAX); i--;)
		dial->addresses[dial->address_count++] = answer->addresses[i];
	connect_next(dial);
}

static void connect_to_proxy(struct dial *dial)
{
	const struct destination *at = &dial->proxy->at;

	dial->address_count = 0;
	if (at->kind == DESTINATION_NAME)
		resolver_ask(at->name, LOOKUP_ADDRESSES, 0, on_proxy_addresses, dial);
	else
		on_proxy_addresses(&(struct answer){ .addresses = &at->prefix.address, .count = 1 },
				   dial);
}

static void on_proxy_answer(const struct http_head *head, void *context)
{
	struct dial *dial = context;
	int status = head ? head->status : 0;

	if (status / 100 == 2) {
		finish(dial, NET_REACHED, 0);
	} else if (dial->target.to.port == 80 && (status / 100 == 4 || status == 501)) {
		/* Proxies tunnel to few ports. Plain HTTP they want to see for themselves. */
		close(take_fd(&dial->fd));
		dial->forwarding = true;
		connect_to_proxy(dial);
	} else {
		finish(dial, NET_PROXY_FAILED, ECONNREFUSED);
	}
}

static void ask_for_tunnel(struct dial *dial)
{
	auto_free char *authority = target_authority(&dial->target);
	auto_free char *request = text_format("CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n",
					      authority, authority, dial->proxy->authorization);

	if (send(dial->fd, request, strlen(request), 0) == (ssize_t)strlen(request))
		wait_for_head(dial->fd, on_proxy_answer, dial);
	else
		finish(dial, NET_PROXY_FAILED, ECONNREFUSED);
}

static void on_connected(int fd, short what, void *context)
{
	struct dial *dial = context;

	dial->failure = socket_get(fd, SOL_SOCKET, SO_ERROR);
	if (dial->failure) {
		close(take_fd(&dial->fd));
		connect_next(dial);
	} else if (dial->proxy && !dial->forwarding) {
		ask_for_tunnel(dial);
	} else {
		finish(dial, NET_REACHED, 0);
	}
}

static void connect_next(struct dial *dial)
{
	while (dial->address_count) {
		struct endpoint to = { dial->addresses[--dial->address_count],
				       dial->proxy ? dial->proxy->at.port : dial->target.to.port };

		dial->fd = socket_open(address_family(&to.address), SOCK_STREAM, 0);
		if (dial->fd >= 0 && socket_connect(dial->fd, &to) == 0) {
			/* The kernel gives up when the sandbox's own attempt does. */
			wait_for(&dial->event, dial->fd, EV_WRITE, 0, on_connected, dial);
			return;
		}
		/* A host without IPv6 has refused on 127.0.0.1, which is the reason to give. */
		if (dial->failure != ECONNREFUSED)
			dial->failure = errno;
		if (dial->fd >= 0)
			close(take_fd(&dial->fd));
	}
	finish(dial, dial->proxy ? NET_PROXY_FAILED : NET_FAILED,
	       dial->failure ? dial->failure : EHOSTUNREACH);
}

void dial_start(struct dial *dial, const char *name, const struct endpoint *dialled)
{
	const struct net_target *target = &dial->target;

	dial->fd = -1;
	dial->failure = 0;
	dial->forwarding = false;
	dial->address_count = 0;
	dial->verdict = names_judge(NET_TCP, name, dialled, &dial->target);
	if (dial->verdict.outcome == NET_REACHED && quota_is_exceeded())
		dial->verdict.outcome = NET_TOO_MANY;
	if (dial->verdict.outcome != NET_REACHED) {
		finish(dial, dial->verdict.outcome, ECONNREFUSED);
		return;
	}
	dial->proxy = upstream_for(target);
	if (dial->proxy) {
		connect_to_proxy(dial);
		return;
	}
	/* "localhost" is both families, and a server may listen on either. */
	if (target->place == PLACE_LOOPBACK && !dial->verdict.rule) {
		dial->addresses[dial->address_count++] = address_loopback(AF_INET6);
		dial->addresses[dial->address_count++] = address_loopback(AF_INET);
	} else if (!target->unresolved) {
		dial->addresses[dial->address_count++] = target->to.address;
	}
	connect_next(dial);
}
