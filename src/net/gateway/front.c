#include "net/gateway/front.h"

#include <string.h>

#include "net/gateway/join.h"
#include "net/gateway/names.h"
#include "net/gateway/quota.h"
#include "net/gateway/relay.h"
#include "net/socket.h"

#define TUNNEL_READY "HTTP/1.1 200 Connected\r\n\r\n"

struct proxy_request {
	struct dial dial;
	int fd;
	struct destination to;
	/* Empty for a tunnel. */
	struct http_head head;
	struct in6_addr addresses[LOOKUP_ADDRESSES_MAX];
	size_t count, tried;
};

static void fail(struct proxy_request *request, const char *status, const char *reason)
{
	auto_free char *response =
		text_format("HTTP/1.1 %s\r\nConnection: close\r\nContent-Type: text/plain\r\n\r\n"
			    "dev-sandbox: %s\n",
			    status, reason);

	send(request->fd, response, strlen(response), 0);
	socket_reset_on_close(request->fd, false);
	close(request->fd);
	quota_release();
	http_head_free(&request->head);
	free(request);
}

static void try_next(struct proxy_request *request)
{
	struct endpoint to = { request->addresses[request->tried++], request->to.port };

	dial_start(&request->dial, request->to.name, &to);
}

static void on_dialled(void *context)
{
	struct proxy_request *request = context;
	enum net_outcome outcome = request->dial.verdict.outcome;

	if (!request->dial.failure) {
		if (!request->head.whole)
			send(request->fd, TUNNEL_READY, strlen(TUNNEL_READY), 0);
		join(&request->dial, request->fd, request->head.whole ? &request->head : NULL);
		http_head_free(&request->head);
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
	struct proxy_request *request = context;

	for (; request->count < answer->count; request->count++)
		request->addresses[request->count] = answer->addresses[request->count];
	if (request->count)
		try_next(request);
	else if (names_may_look_up(request->to.name))
		fail(request, "502 Bad Gateway", "cannot look up the name");
	else
		fail(request, "403 Forbidden", net_outcome_phrase(NET_UNLISTED));
}

/* CONNECT HOST:PORT, or METHOD http://HOST/PATH. */
static bool read_request(struct proxy_request *request, const struct http_head *head)
{
	if (!head || !head->method ||
	    destination_parse_url(head->target, &request->to, NULL, UNREPORTED) < 0)
		return false;
	if (text_equal(head->method, "CONNECT"))
		return true;
	http_head_take(&request->head, head->raw.data, head->raw.length);
	return strncasecmp(head->target, "http://", strlen("http://")) == 0;
}

static void on_head(const struct http_head *head, void *context)
{
	struct proxy_request *request = context;

	if (read_request(request, head))
		names_locate(&request->to, on_addresses, request);
	else
		fail(request, "400 Bad Request", "this is an HTTP proxy");
}

static void on_connection(int listener_fd, short what, void *context)
{
	int fd = quota_accept(listener_fd);

	if (fd < 0)
		return;

	struct proxy_request *request = allocate(struct proxy_request);

	request->fd = fd;
	request->dial = (struct dial){ .done = on_dialled, .context = request };
	wait_for_head(fd, on_head, request);
}

void front_open(int listener_fd)
{
	relay_prepare_inside(listener_fd);
	wait_readable(listener_fd, on_connection, NULL);
}
