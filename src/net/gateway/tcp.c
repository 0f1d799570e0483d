/*
 * A listener would complete every handshake at once, and every port in the world would look open.
 * So the listener ignores a program's SYN, which the gateway reads from a raw socket instead. It
 * dials, and then either repeats the SYN with a mark that the listener does accept, or answers as
 * the network did. Only a connection that was dialled in this way is ever carried.
 */
#include "net/gateway/tcp.h"

#include <sys/queue.h>

#include "net/gateway/dns.h"
#include "net/gateway/join.h"
#include "net/gateway/raw.h"
#include "net/gateway/relay.h"
#include "net/layout.h"
#include "net/socket.h"

enum {
	BUCKETS = 1024,
	/* At a time, so that the others get their turn. */
	BATCH = 64,
	/* If the handshake has not ended by then, the program has given up. */
	HANDSHAKE_MS = 5000,
};

struct attempt {
	LIST_ENTRY(attempt) in_bucket;
	struct syn syn;
	struct dial dial;
	/* The SYN has been repeated, and `timer` runs. */
	bool admitted;
	struct event timer;
};

struct tcp {
	LIST_HEAD(, attempt) buckets[BUCKETS];
	/* Admitted, and not yet accepted. */
	size_t admitted;
	struct packet packet;
};

static struct attempt *find(struct tcp *tcp, const struct flow *flow)
{
	struct attempt *attempt;

	LIST_FOREACH (attempt, &tcp->buckets[flow->from.port % BUCKETS], in_bucket)
		if (flow_equal(&attempt->syn.flow, flow))
			break;
	return attempt;
}

static void forget(struct attempt *attempt)
{
	if (attempt->admitted) {
		event_del(&attempt->timer);
		attempt->dial.gateway->tcp->admitted--;
	}
	LIST_REMOVE(attempt, in_bucket);
	free(attempt);
}

static void abandon(struct attempt *attempt)
{
	if (attempt->dial.fd >= 0)
		socket_abort(attempt->dial.fd);
	attempt->dial.gateway->connections--;
	forget(attempt);
}

static void on_timeout(int fd, short what, void *attempt)
{
	abandon(attempt);
}

static void repeat(struct gateway *gateway, const struct syn *syn)
{
	packet_repeat_syn(&gateway->tcp->packet, syn);
	raw_send(gateway, &gateway->tcp->packet);
}

static void refuse(struct gateway *gateway, const struct syn *syn, int failure)
{
	struct packet *packet = &gateway->tcp->packet;

	/* The kernel ignores this while connect() still holds the socket, so a reset follows. */
	if (failure == ENETUNREACH || failure == EHOSTUNREACH) {
		packet_unreachable(packet, &syn->flow, syn, failure);
		raw_send(gateway, packet);
	}
	packet_reset(packet, syn);
	raw_send(gateway, packet);
}

static void on_dialled(void *context)
{
	struct attempt *attempt = context;
	struct gateway *gateway = attempt->dial.gateway;

	if (attempt->dial.failure) {
		/* Silence from outside is passed on as silence. */
		if (attempt->dial.failure != ETIMEDOUT)
			refuse(gateway, &attempt->syn, attempt->dial.failure);
		abandon(attempt);
		return;
	}
	attempt->admitted = true;
	gateway->tcp->admitted++;
	gateway_wait(gateway, &attempt->timer, -1, 0, HANDSHAKE_MS, on_timeout, attempt);
	repeat(gateway, &attempt->syn);
}

static void begin(struct gateway *gateway, const struct syn *syn, const struct endpoint *to)
{
	struct attempt *attempt = allocate(struct attempt);

	attempt->syn = *syn;
	attempt->dial.gateway = gateway;
	attempt->dial.done = on_dialled;
	attempt->dial.context = attempt;
	attempt->dial.fd = -1;
	LIST_INSERT_HEAD(&gateway->tcp->buckets[syn->flow.from.port % BUCKETS], attempt, in_bucket);
	gateway->connections++;
	if (!dns_is_server(to)) {
		dial_start(&attempt->dial, address_is_loopback(&to->address) ? "localhost" : NULL,
			   to);
		return;
	}
	attempt->dial.failure = gateway->connections > gateway->connections_max ? ECONNREFUSED : 0;
	on_dialled(attempt);
}

static void take_syn(struct gateway *gateway, const struct syn *syn)
{
	struct attempt *known = find(gateway->tcp, &syn->flow);
	struct endpoint to = syn->flow.to;

	if (known) {
		/* Sent again, or by a new socket on the same port. Either way this one counts. */
		known->syn = *syn;
		if (known->admitted)
			repeat(gateway, syn);
	} else if (to.port && !layout_is_inside(&to.address)) {
		begin(gateway, syn, &to);
	} else if (net_has_host_port(&gateway->net, to.port)) {
		begin(gateway, syn, &(struct endpoint){ address_loopback(AF_INET), to.port });
	} else if (!to.port || (to.port == NET_GATEWAY_PORT && !gateway->is_proxy)) {
		/* To the policy port 0 would mean any port, and to a proxy its default. */
		refuse(gateway, syn, ECONNREFUSED);
	}
}

static void on_packets(int fd, short what, void *context)
{
	struct gateway *gateway = context;
	struct syn syn;
	int result = 0;

	for (int i = 0; i < BATCH && result >= 0; i++)
		if ((result = raw_receive(gateway, fd, &syn)) > 0)
			take_syn(gateway, &syn);
}

static bool take_connection(struct gateway *gateway, int listener_fd)
{
	struct flow flow;
	int fd = socket_accept(listener_fd, &flow.from);

	if (fd < 0)
		return false;

	/* A diverted connection's own address is the one that was dialled. */
	struct attempt *attempt = socket_name(fd, &flow.to) < 0 ? NULL : find(gateway->tcp, &flow);

	if (!attempt || !attempt->admitted) {
		socket_abort(fd);
		return true;
	}
	if (dns_is_server(&flow.to))
		dns_serve_stream(gateway, fd);
	else
		join(&attempt->dial, fd, NULL);
	forget(attempt);
	return true;
}

static void on_connections(int fd, short what, void *context)
{
	struct gateway *gateway = context;

	while (take_connection(gateway, fd) && gateway->tcp->admitted)
		continue;
}

void tcp_listen(struct gateway *gateway, int listener_fd)
{
	relay_tune(listener_fd);
	gateway_watch(gateway, listener_fd, on_connections, gateway);
}

void tcp_open(struct gateway *gateway)
{
	gateway->tcp = allocate(struct tcp);
	gateway_watch(gateway, gateway->raw_v4_fd, on_packets, gateway);
	if (gateway->raw_v6_fd >= 0)
		gateway_watch(gateway, gateway->raw_v6_fd, on_packets, gateway);
}
