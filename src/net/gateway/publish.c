#include "net/gateway/publish.h"

#include <string.h>
#include <sys/file.h>

#include "base/file.h"
#include "net/gateway/inside.h"
#include "net/gateway/relay.h"
#include "net/listeners.h"
#include "net/socket.h"
#include "web/plan.h"

enum {
	FAMILIES = 2,
	PORTS_MAX = 128,
	/* How far above a taken port to look, before leaving the choice to the kernel. */
	NEARBY_PORTS = 20,
	/* Busy test suites open ports all the time. */
	NOTICES_MAX = 10,
};

struct port {
	struct gateway *gateway;
	/* Its port is 0 in a free slot. */
	struct endpoint inside;
	/* 0 if none could be had. */
	uint16_t host;
	int fds[FAMILIES];
	struct event events[FAMILIES];
};

struct publisher {
	int ports_fd;
	struct event timer;
	int notices;
	struct port ports[PORTS_MAX];
};

static const struct endpoint *find_listener(const endpoints *listeners, uint16_t port)
{
	list_each (listener, listeners)
		if (listener->port == port)
			return listener;
	return NULL;
}

static int connect_inside(struct gateway *gateway, const struct endpoint *to)
{
	auto_close int fd = inside_socket(gateway->inside_fd, address_family(&to->address));

	return fd < 0 || socket_connect(fd, to) < 0 ? -1 : take_fd(&fd);
}

int publish_connect(struct gateway *gateway, uint16_t port)
{
	endpoints listeners = { 0 };
	int fd = -1;

	if (listeners_list(gateway->diag_fd, &gateway->net, &listeners) == 0) {
		const struct endpoint *listener = find_listener(&listeners, port);

		errno = ECONNREFUSED;
		fd = listener ? connect_inside(gateway, listener) : -1;
	}
	free(listeners.items);
	return fd;
}

static void on_connection(int listener_fd, short what, void *context)
{
	struct port *port = context;
	int outside_fd = gateway_accept(port->gateway, listener_fd);

	if (outside_fd < 0)
		return;

	int inside_fd = connect_inside(port->gateway, &port->inside);

	if (inside_fd < 0) {
		socket_abort(outside_fd);
		port->gateway->connections--;
		return;
	}
	relay_tune(inside_fd);
	relay_start(port->gateway, inside_fd, outside_fd, NULL, NULL);
}

static bool claim(struct port *port, uint16_t number)
{
	/* What a sandbox left in the browser for the origin of `serve` would outlast it. */
	if (web_port_is_reserved(number) || socket_listen_on_localhost(&number, port->fds) < 0)
		return false;
	port->host = number;
	for (size_t i = 0; i < FAMILIES; i++)
		if (port->fds[i] >= 0)
			gateway_wait(port->gateway, &port->events[i], port->fds[i],
				     EV_READ | EV_PERSIST, 0, on_connection, port);
	return true;
}

static void claim_another(struct port *port, const endpoints *listeners)
{
	unsigned wanted = port->inside.port;

	for (unsigned next = wanted + 1; next <= wanted + NEARBY_PORTS && next <= UINT16_MAX;
	     next++)
		if (!find_listener(listeners, (uint16_t)next) &&
		    !net_has_host_port(&port->gateway->net, (uint16_t)next) &&
		    claim(port, (uint16_t)next))
			return;
	claim(port, 0);
}

static void offer(struct port *port, const endpoints *listeners)
{
	if (claim(port, port->inside.port))
		return;
	claim_another(port, listeners);
	if (port->gateway->publisher->notices++ >= NOTICES_MAX)
		return;
	if (port->host)
		gateway_notice(port->gateway,
			       "port %u is taken on the host; the sandbox's is at localhost:%u",
			       port->inside.port, port->host);
	else
		gateway_notice(port->gateway, "cannot publish port %u: %s", port->inside.port,
			       strerror(errno));
}

static void withdraw(struct port *port)
{
	for (size_t i = 0; i < FAMILIES && port->host; i++) {
		if (port->fds[i] >= 0) {
			event_del(&port->events[i]);
			close(port->fds[i]);
		}
	}
	port->inside.port = port->host = 0;
}

static struct port *find_port(struct publisher *publisher, uint16_t inside)
{
	for (struct port *port = publisher->ports; port < publisher->ports + PORTS_MAX; port++)
		if (port->inside.port == inside)
			return port;
	return NULL;
}

static void write_ports(const struct publisher *publisher)
{
	struct buffer lines = { 0 };
	int fd = publisher->ports_fd;

	for (const struct port *port = publisher->ports; port < publisher->ports + PORTS_MAX;
	     port++)
		if (port->host)
			buffer_format(&lines, "%u %u\n", port->inside.port, port->host);
	if (flock(fd, LOCK_EX) == 0 && ftruncate(fd, 0) == 0)
		file_write(fd, lines.data, lines.length);
	flock(fd, LOCK_UN);
	free(lines.data);
}

static void follow(struct gateway *gateway, const endpoints *listeners)
{
	struct publisher *publisher = gateway->publisher;
	bool changed = false;

	for (struct port *port = publisher->ports; port < publisher->ports + PORTS_MAX; port++) {
		const struct endpoint *listener =
			port->inside.port ? find_listener(listeners, port->inside.port) : NULL;

		if (listener) {
			port->inside = *listener;
		} else if (port->inside.port) {
			withdraw(port);
			changed = true;
		}
	}
	list_each (listener, listeners) {
		struct port *port = find_port(publisher, 0);

		if (!port || find_port(publisher, listener->port) ||
		    !listeners_may_publish(&gateway->net, listener->port))
			continue;
		port->gateway = gateway;
		port->inside = *listener;
		offer(port, listeners);
		changed = true;
	}
	if (changed)
		write_ports(publisher);
}

static void on_timer(int fd, short what, void *context)
{
	struct gateway *gateway = context;
	endpoints listeners = { 0 };

	if (listeners_list(gateway->diag_fd, &gateway->net, &listeners) == 0) {
		follow(gateway, &listeners);
	} else {
		gateway_notice(gateway,
			       "cannot see the sandbox's ports, so none is published (the kernel "
			       "needs tcp_diag): %s",
			       strerror(errno));
		event_del(&gateway->publisher->timer);
	}
	free(listeners.items);
}

void publish_open(struct gateway *gateway, int ports_fd)
{
	struct publisher *publisher = gateway->publisher = allocate(struct publisher);

	publisher->ports_fd = ports_fd;
	if (!gateway->net.publish.count)
		return;
	gateway_wait(gateway, &publisher->timer, -1, EV_PERSIST, LISTENERS_INTERVAL_MS, on_timer,
		     gateway);
	on_timer(-1, 0, gateway);
}

void publish_close(struct gateway *gateway)
{
	if (gateway->net.publish.count)
		event_del(&gateway->publisher->timer);
	follow(gateway, &(endpoints){ 0 });
}
