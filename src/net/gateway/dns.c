#include "net/gateway/dns.h"

#include <sys/socket.h>

#include "net/gateway/dns_message.h"
#include "net/gateway/names.h"
#include "net/gateway/quota.h"
#include "net/gateway/raw.h"
#include "net/gateway/wait.h"
#include "net/layout.h"
#include "net/socket.h"

enum {
	STREAM_IDLE_MS = 10000,
	/* Over TCP each message starts with its length. */
	LENGTH_SIZE = 2,
};

/* One datagram, or a stream's queries one after another. */
struct dns_exchange {
	struct dns_query query;
	struct flow flow;
	/* -1 for a datagram. */
	int fd;
	struct event event;
	size_t awaited;
};

static bool has_ipv6;

static void await(struct dns_exchange *exchange, size_t size);

void dns_open(bool ipv6)
{
	has_ipv6 = ipv6;
}

bool dns_is_server(const struct endpoint *endpoint)
{
	return endpoint->port == NS_DEFAULTPORT &&
	       address_equal(&endpoint->address, &layout_v4.router);
}

static void hang_up(struct dns_exchange *exchange)
{
	socket_reset_on_close(exchange->fd, false);
	close(exchange->fd);
	quota_release();
	free(exchange);
}

static void reply_by_datagram(struct dns_exchange *exchange, struct buffer *reply)
{
	struct packet packet;

	dns_fit_datagram(&exchange->query, reply);
	packet_datagram(&packet, &exchange->flow, reply->data, reply->length);
	raw_send(&packet);
	free(exchange);
}

/* A client that lets its replies pile up unread loses the connection. */
static void reply_by_stream(struct dns_exchange *exchange, const struct buffer *reply)
{
	uint16_t length = htons((uint16_t)reply->length);

	if (send(exchange->fd, &length, LENGTH_SIZE, MSG_MORE) == LENGTH_SIZE &&
	    send(exchange->fd, reply->data, reply->length, 0) == (ssize_t)reply->length)
		await(exchange, LENGTH_SIZE);
	else
		hang_up(exchange);
}

static void on_answer(const struct answer *answer, void *context)
{
	struct dns_exchange *exchange = context;
	const struct dns_query *query = &exchange->query;
	bool usable = query->type == ns_t_a || has_ipv6;
	struct buffer reply = { 0 };

	if (answer->message)
		dns_adopt_reply(query, answer->message, answer->size, &reply);
	else
		dns_write_reply(query, answer->code, answer->addresses, usable ? answer->count : 0,
				&reply);
	if (exchange->fd < 0)
		reply_by_datagram(exchange, &reply);
	else
		reply_by_stream(exchange, &reply);
	free(reply.data);
}

static void answer(struct dns_exchange *exchange)
{
	const struct dns_query *query = &exchange->query;
	bool addresses = query->type == ns_t_a || query->type == ns_t_aaaa;

	if (query->fault)
		on_answer(&(struct answer){ .code = query->fault }, exchange);
	else
		names_resolve(query->name, addresses ? LOOKUP_ADDRESSES : query->type, on_answer,
			      exchange);
}

void dns_serve_datagram(const struct flow *flow, const uint8_t *bytes, size_t length)
{
	struct dns_exchange *exchange = allocate(struct dns_exchange);

	*exchange = (struct dns_exchange){ .flow = *flow, .fd = -1 };
	if (dns_parse_query(bytes, length, &exchange->query))
		answer(exchange);
	else
		free(exchange);
}

static void on_readable(int fd, short what, void *context)
{
	struct dns_exchange *exchange = context;
	uint8_t bytes[LENGTH_SIZE + DNS_QUERY_SIZE_MAX];
	ssize_t length = recv(fd, bytes, sizeof bytes, MSG_PEEK);
	size_t size = length < LENGTH_SIZE ? 0 : LENGTH_SIZE + (size_t)(bytes[0] << 8 | bytes[1]);
	bool sound = length >= (ssize_t)exchange->awaited && size <= sizeof bytes;

	if (sound && (size_t)length < size)
		await(exchange, size);
	else if (sound && recv(fd, bytes, size, 0) == (ssize_t)size &&
		 dns_parse_query(bytes + LENGTH_SIZE, size - LENGTH_SIZE, &exchange->query))
		answer(exchange);
	else
		hang_up(exchange);
}

static void await(struct dns_exchange *exchange, size_t size)
{
	exchange->awaited = size;
	socket_set(exchange->fd, SOL_SOCKET, SO_RCVLOWAT, (int)size);
	wait_for(&exchange->event, exchange->fd, EV_READ, STREAM_IDLE_MS, on_readable, exchange);
}

void dns_serve_stream(int fd)
{
	struct dns_exchange *exchange = allocate(struct dns_exchange);

	exchange->fd = fd;
	await(exchange, LENGTH_SIZE);
}
