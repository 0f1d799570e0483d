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
#include "net/gateway/quota.h"
#include "net/gateway/raw.h"
#include "net/gateway/relay.h"
#include "net/layout.h"
#include "net/socket.h"

enum {
	BUCKETS = 1024,
	/* If the handshake has not ended by then, the program has given up. */
	HANDSHAKE_MS = 5000,
};

struct tcp_attempt {
	LIST_ENTRY(tcp_attempt) in_bucket;
	struct syn syn;
	struct dial dial;
	/* The SYN has been repeated, and `timer` runs. */
	bool admitted;
	struct event timer;
};

static const struct net_plan *net;
static bool is_proxy;
static LIST_HEAD(, tcp_attempt) buckets[BUCKETS];
/* Admitted, and not yet accepted. */
static size_t admitted_count;
static struct packet packet;

static struct tcp_attempt *find(const struct flow *flow)
{
	struct tcp_attempt *attempt;

	LIST_FOREACH (attempt, &buckets[flow->from.port % BUCKETS], in_bucket)
		if (flow_equal(&attempt->syn.flow, flow))
			break;
	return attempt;
}

static void forget(struct tcp_attempt *attempt)
{
	if (attempt->admitted) {
		event_del(&attempt->timer);
		admitted_count--;
	}
	LIST_REMOVE(attempt, in_bucket);
	free(attempt);
}

static void abandon(struct tcp_attempt *attempt)
{
	if (attempt->dial.fd >= 0)
		socket_abort(attempt->dial.fd);
	quota_release();
	forget(attempt);
}

static void on_timeout(int fd, short what, void *attempt)
{
	abandon(attempt);
}

static void repeat(const struct syn *syn)
{
	packet_repeat_syn(&packet, syn);
	raw_send(&packet);
}

static void refuse(const struct syn *syn, int failure)
{
	/* The kernel ignores this while connect() still holds the socket, so a reset follows. */
	if (failure == ENETUNREACH || failure == EHOSTUNREACH) {
		packet_unreachable(&packet, &syn->flow, syn, failure);
		raw_send(&packet);
	}
	packet_reset(&packet, syn);
	raw_send(&packet);
}

static void on_dialled(void *context)
{
	struct tcp_attempt *attempt = context;

	if (attempt->dial.failure) {
		/* Silence from outside is passed on as silence. */
		if (attempt->dial.failure != ETIMEDOUT)
			refuse(&attempt->syn, attempt->dial.failure);
		abandon(attempt);
		return;
	}
	attempt->admitted = true;
	admitted_count++;
	wait_for(&attempt->timer, -1, 0, HANDSHAKE_MS, on_timeout, attempt);
	repeat(&attempt->syn);
}

static void begin(const struct syn *syn, const struct endpoint *to)
{
	struct tcp_attempt *attempt = allocate(struct tcp_attempt);

	attempt->syn = *syn;
	attempt->dial.done = on_dialled;
	attempt->dial.context = attempt;
	attempt->dial.fd = -1;
	LIST_INSERT_HEAD(&buckets[syn->flow.from.port % BUCKETS], attempt, in_bucket);
	quota_count();
	if (!dns_is_server(to)) {
		dial_start(&attempt->dial, address_is_loopback(&to->address) ? "localhost" : NULL,
			   to);
		return;
	}
	attempt->dial.failure = quota_is_exceeded() ? ECONNREFUSED : 0;
	on_dialled(attempt);
}

void tcp_take_syn(const struct syn *syn)
{
	struct tcp_attempt *known = find(&syn->flow);
	struct endpoint to = syn->flow.to;

	if (known) {
		/* Sent again, or by a new socket on the same port. Either way this one counts. */
		known->syn = *syn;
		if (known->admitted)
			repeat(syn);
	} else if (to.port && !layout_is_inside(&to.address)) {
		begin(syn, &to);
	} else if (net_has_host_port(net, to.port)) {
		begin(syn, &(struct endpoint){ address_loopback(AF_INET), to.port });
	} else if (!to.port || (to.port == NET_GATEWAY_PORT && !is_proxy)) {
		/* To the policy port 0 would mean any port, and to a proxy its default. */
		refuse(syn, ECONNREFUSED);
	}
}

static bool take_connection(int listener_fd)
{
	struct flow flow;
	int fd = socket_accept(listener_fd, &flow.from);

	if (fd < 0)
		return false;

	/* A diverted connection's own address is the one that was dialled. */
	struct tcp_attempt *attempt = socket_name(fd, &flow.to) < 0 ? NULL : find(&flow);

	if (!attempt || !attempt->admitted) {
		socket_abort(fd);
		return true;
	}
	if (dns_is_server(&flow.to))
		dns_serve_stream(fd);
	else
		join(&attempt->dial, fd, NULL);
	forget(attempt);
	return true;
}

static void on_connections(int fd, short what, void *context)
{
	while (take_connection(fd) && admitted_count)
		continue;
}

void tcp_listen(int listener_fd)
{
	relay_prepare_inside(listener_fd);
	wait_readable(listener_fd, on_connections, NULL);
}

void tcp_open(const struct net_plan *plan, bool front_is_proxy)
{
	net = plan;
	is_proxy = front_is_proxy;
}
