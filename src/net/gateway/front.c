#include "net/gateway/front.h"

#include <string.h>

#include "net/gateway/head.h"
#include "net/gateway/http.h"
#include "net/gateway/join.h"
#include "net/gateway/names.h"
#include "net/gateway/relay.h"

#define TUNNEL_READY "HTTP/1.1 200 Connected\r\n\r\n"

struct request {
	struct dial dial;
	int fd;
	struct destination to;
	/* NULL for a tunnel. */
	char *head;
	struct in6_addr addresses[LOOKUP_ADDRESSES_MAX];
	size_t count, tried;
};

static void fail(struct request *request, const char *status, const char *reason)
{
	auto_free char *response =
		text_format("HTTP/1.1 %s\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n"
			    "dev-sandbox: %s\n",
			    status, reason);

	send(request->fd, response, strlen(response), 0);
	close(request->fd);
	request->dial.gateway->connections--;
	free(request->head);
	free(request);
}

static void try_next(struct request *request)
{
	struct endpoint to = { request->addresses[request->tried++], request->to.port };

	dial_start(&request->dial, request->to.name, &to);
}

static void on_dialled(void *context)
{
	struct request *request = context;
	enum net_outcome outcome = request->dial.verdict.outcome;

	if (!request->dial.failure) {
		if (!request->head)
			send(request->fd, TUNNEL_READY, strlen(TUNNEL_READY), 0);
		join(&request->dial, request->fd, request->head);
		free(request->head);
		free(request);
	} else if (request->tried < request->count) {
		try_next(request);
	} else if (outcome != NET_REACHED) {
		fail(request, "403 Forbidden", net_outcome_phrase(outcome));
	} else {
		fail(request, "502 Bad Gateway", strerror(request->dial.failure));
	}
}

static void on_addresses(const struct answer *answer, void *context)
{
	struct request *request = context;

	for (; request->count < answer->count; request->count++)
		request->addresses[request->count] = answer->addresses[request->count];
	if (request->count)
		try_next(request);
	else if (policy_may_look_up(&request->dial.gateway->net, request->to.name))
		fail(request, "502 Bad Gateway", "cannot look up the name");
	else
		fail(request, "403 Forbidden", net_outcome_phrase(NET_UNLISTED));
}

static void on_head(const char *head, void *context)
{
	struct request *request = context;
	enum http_proxy_request kind =
		head ? http_parse_proxy_request(head, &request->to) : HTTP_MALFORMED;

	if (kind == HTTP_FORWARD)
		request->head = text_copy(head);
	if (kind == HTTP_MALFORMED)
		fail(request, "400 Bad Request", "this is an HTTP proxy");
	else
		names_locate(request->dial.gateway, &request->to, on_addresses, request);
}

static void on_connection(int listener_fd, short what, void *context)
{
	struct gateway *gateway = context;
	int fd = gateway_accept(gateway, listener_fd);

	if (fd < 0)
		return;

	struct request *request = allocate(struct request);

	request->fd = fd;
	request->dial = (struct dial){ .gateway = gateway, .done = on_dialled, .context = request };
	head_read(gateway, fd, on_head, request);
}

void front_open(struct gateway *gateway, int listener_fd)
{
	relay_tune(listener_fd);
	gateway_watch(gateway, listener_fd, on_connection, gateway);
}
