/*
 * Many sites share an address, so on a port that has an intercepted TLS site, the client's hello
 * decides. The sandbox can put any name there, but the interceptor checks the server's certificate.
 */
#include "net/gateway/handover.h"

#include <string.h>

#include "base/message.h"
#include "net/gateway/journal.h"
#include "net/gateway/quota.h"
#include "net/gateway/relay.h"
#include "net/gateway/tls.h"
#include "net/socket.h"

enum {
	/* For an interceptor that is still starting while hundreds of connections come. */
	SEND_TIMEOUT_S = 5
};

struct hello_wait {
	struct dial dial;
	int inside_fd;
	void (*otherwise)(const struct dial *dial, int inside_fd);
	struct event client, server;
	/* How much had come at the last look. */
	ssize_t seen;
};

static const struct net_plan *net;
static int interceptor_fd;

/* If the interceptor has died, closing resets both connections. */
static void hand_over(const struct dial *dial, int inside_fd, const struct net_site *site)
{
	struct message message = { .fds = { inside_fd, dial->fd }, .fd_count = 2 };
	auto_free char *url = net_site_format(site);

	memcpy(message.text, url, strlen(url));
	relay_prepare_outside(dial->fd);
	message_send(interceptor_fd, &message);
	message_close_fds(&message);
	quota_release();
}

static bool is_intercepted(const struct dial *dial, const struct tls_hello *hello,
			   struct net_site *site)
{
	struct net_target asked = dial->target;

	*site = (struct net_site){ .at = { DESTINATION_NAME, .port = asked.to.port } };
	memcpy(site->at.name, hello->name, sizeof site->at.name);
	memcpy(asked.name, hello->name, sizeof asked.name);
	/* The interceptor speaks only HTTP/1, so gRPC, for one, goes by. */
	return hello->offers_http1 && net_sites_have(&net->intercepted, site) &&
	       (!dial->verdict.by_name || policy_judge(net, &asked).outcome == NET_REACHED);
}

static void on_first_bytes(int fd, short what, void *context)
{
	struct hello_wait *wait = context;
	uint8_t bytes[TLS_HELLO_SIZE_MAX];
	ssize_t length = fd == wait->inside_fd ? recv(fd, bytes, sizeof bytes, MSG_PEEK) : 0;
	struct tls_hello hello;
	struct net_site site;
	/* With nothing new, the client has closed or the server has spoken first. */
	enum tls_result result =
		length > wait->seen ? tls_read_hello(bytes, (size_t)length, &hello) : TLS_UNNAMED;

	if (result == TLS_INCOMPLETE) {
		wait->seen = length;
		socket_set(fd, SOL_SOCKET, SO_RCVLOWAT, (int)length + 1);
		return;
	}
	event_del(&wait->client);
	event_del(&wait->server);
	if (wait->seen)
		socket_set(wait->inside_fd, SOL_SOCKET, SO_RCVLOWAT, 1);
	if (result == TLS_NAMED && is_intercepted(&wait->dial, &hello, &site))
		hand_over(&wait->dial, wait->inside_fd, &site);
	else
		wait->otherwise(&wait->dial, wait->inside_fd);
	free(wait);
}

/* Whether the place that was dialled says by itself that this is the site. */
static bool was_dialled(const struct dial *dial, const struct net_site *site)
{
	const struct net_target *target = &dial->target;

	if (destination_is_localhost(&site->at))
		return target->place == PLACE_LOOPBACK && !dial->verdict.rule;
	if (site->at.kind == DESTINATION_PREFIX)
		return !target->unresolved && !dial->verdict.by_name &&
		       address_equal(&site->at.prefix.address, &target->to.address);
	return site->plain && text_equal(site->at.name, target->name);
}

void handover_try(const struct dial *dial, int inside_fd,
		  void (*otherwise)(const struct dial *dial, int inside_fd))
{
	bool hello_decides = false;

	list_each (site, &net->intercepted) {
		if (site->at.port != dial->target.to.port)
			continue;
		if (was_dialled(dial, site)) {
			hand_over(dial, inside_fd, site);
			return;
		}
		hello_decides |= !site->plain;
	}
	if (!hello_decides) {
		otherwise(dial, inside_fd);
		return;
	}

	struct hello_wait *wait = allocate(struct hello_wait);

	*wait = (struct hello_wait){ *dial, inside_fd, otherwise };
	wait_for(&wait->client, inside_fd, EV_READ | EV_PERSIST, 0, on_first_bytes, wait);
	wait_for(&wait->server, dial->fd, EV_READ, 0, on_first_bytes, wait);
}

static void on_report(int fd, short what, void *context)
{
	struct message message;
	struct net_site site;

	if (message_receive(fd, &message) <= 0) {
		event_del(context);
		return;
	}
	message_close_fds(&message);
	if (message.value < NET_SECRET_RULE || message.value > NET_CERTIFICATE ||
	    net_site_parse(message.text, &site, UNREPORTED) < 0)
		return;

	struct net_target target = target_of(&site.at);

	journal_record(&target, (enum net_outcome)message.value);
}

void handover_open(const struct net_plan *plan, int fd)
{
	static struct event reports;

	net = plan;
	interceptor_fd = fd;
	if (fd < 0)
		return;
	socket_set_timeout(fd, SO_SNDTIMEO, SEND_TIMEOUT_S);
	wait_for(&reports, fd, EV_READ | EV_PERSIST, 0, on_report, &reports);
}
