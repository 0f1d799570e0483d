#include "net/gateway/commands.h"

#include "net/control.h"
#include "net/gateway/inside.h"
#include "net/gateway/journal.h"
#include "net/gateway/publish.h"
#include "net/gateway/raw.h"
#include "net/gateway/tcp.h"
#include "net/listeners.h"
#include "net/socket.h"
#include "net/wire.h"

enum {
	PATIENCE_S = 10
};

static int open_host_port(struct gateway *gateway, uint16_t port, struct error *err)
{
	auto_close int fd =
		inside_socket(gateway->inside_fd, gateway->raw_v6_fd < 0 ? AF_INET : AF_INET6);

	if (fd < 0 || raw_configure(gateway) < 0 || wire_host_port(fd, port) < 0) {
		gateway->net.host_ports.count--;
		return error_errno(err, "cannot take port %u in the sandbox", port);
	}
	tcp_listen(gateway, take_fd(&fd));
	return 0;
}

static int allow(struct gateway *gateway, const char *destination, struct error *err)
{
	size_t host_ports = gateway->net.host_ports.count;
	struct net_rule rule = { 0 };

	if (net_rule_parse(destination, &rule, err) < 0 ||
	    net_add_rule(&gateway->net, &rule, err) < 0)
		return -1;
	journal_forgive(gateway, &rule.to);
	if (gateway->net.host_ports.count > host_ports)
		return open_host_port(gateway, rule.to.port, err);
	return 0;
}

/* Puts the descriptor of the answer, if it has one, in `answer`. */
static int obey(struct gateway *gateway, const struct message *request, struct message *answer,
		struct error *err)
{
	uint16_t port = (uint16_t)request->value;

	if (request->type == CONTROL_ALLOW)
		return allow(gateway, request->text, err);
	if (request->type != CONTROL_CONNECT)
		return error_set(err, "the gateway does not know this request");
	if (port != request->value || !listeners_may_publish(&gateway->net, port))
		return error_set(err, "the sandbox does not publish port %d", request->value);
	answer->fds[0] = publish_connect(gateway, port);
	if (answer->fds[0] < 0)
		return error_errno(err, "cannot connect to port %u in the sandbox", port);
	answer->fd_count = 1;
	return 0;
}

static void on_request(int fd, short what, void *gateway)
{
	struct message request, answer = { .type = CONTROL_DONE };
	struct error err;

	if (message_receive(fd, &request) > 0) {
		message_close_fds(&request);
		if (obey(gateway, &request, &answer, &err) < 0)
			message_fail(fd, CONTROL_FAILED, &err);
		else
			message_send(fd, &answer);
		message_close_fds(&answer);
	}
	close(fd);
}

static void on_connection(int listener_fd, short what, void *context)
{
	struct gateway *gateway = context;
	struct timeval patience = { .tv_sec = PATIENCE_S };
	int fd = socket_accept(listener_fd, NULL);

	if (fd >= 0 &&
	    event_base_once(gateway->events, fd, EV_READ, on_request, gateway, &patience) < 0)
		close(fd);
}

void commands_open(struct gateway *gateway, int listener_fd)
{
	gateway_watch(gateway, listener_fd, on_connection, gateway);
}
