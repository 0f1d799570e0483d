/* The gateway, as the supervisor starts it: see net/launch.h. */
#include <signal.h>
#include <sys/param.h>

#include "base/file.h"
#include "net/gateway/commands.h"
#include "net/gateway/confine.h"
#include "net/gateway/front.h"
#include "net/gateway/inside.h"
#include "net/gateway/journal.h"
#include "net/gateway/publish.h"
#include "net/gateway/raw.h"
#include "net/gateway/relay.h"
#include "net/gateway/tcp.h"
#include "net/gateway/udp.h"
#include "net/launch.h"
#include "net/socket.h"
#include "net/wire.h"

enum {
	CONNECTIONS_MAX = 16384,
	UDP_FLOWS_MAX = 1024,
	/* How long the sandbox's last bytes may take to leave after it has ended. */
	DRAIN_S = 5,
};

/* A connection takes two descriptors and a UDP flow one. A quarter is left for the rest. */
static void set_limits(struct gateway *gateway)
{
	size_t descriptors = file_raise_limit();

	gateway->connections_max = MIN(CONNECTIONS_MAX, descriptors * 5 / 16);
	gateway->udp_flows_max = MIN(UDP_FLOWS_MAX, descriptors / 8);
}

static int take_sockets(struct gateway *gateway, const struct message *handover)
{
	gateway->is_proxy = handover->value != 0;
	gateway->raw_v4_fd = handover->fds[WIRE_OTHERS];
	gateway->raw_v6_fd = -1;
	for (size_t i = WIRE_OTHERS + 1; i < handover->fd_count; i++) {
		if (socket_get(handover->fds[i], SOL_SOCKET, SO_TYPE) == SOCK_RAW)
			gateway->raw_v6_fd = handover->fds[i];
		else
			tcp_listen(gateway, handover->fds[i]);
	}
	tcp_open(gateway);
	if (gateway->is_proxy)
		front_open(gateway, handover->fds[WIRE_TCP]);
	else
		tcp_listen(gateway, handover->fds[WIRE_TCP]);
	return raw_configure(gateway) < 0 ? -1 : udp_open(gateway, handover->fds[WIRE_UDP]);
}

static void on_supervisor(int fd, short what, void *context)
{
	struct gateway *gateway = context;
	struct message message;

	if (message_receive(fd, &message) <= 0 || message.type != GATEWAY_FINISH)
		_exit(0);
	event_base_loopexit(gateway->events, NULL);
}

/* A program that writes and exits expects its bytes to arrive. */
static void drain(struct gateway *gateway)
{
	event_base_loopexit(gateway->events, &(struct timeval){ .tv_sec = DRAIN_S });
	while (relay_sending(gateway) && event_base_loop(gateway->events, EVLOOP_ONCE) == 0 &&
	       !event_base_got_exit(gateway->events))
		continue;
}

static int serve(struct gateway *gateway, char **plan, struct error *err)
{
	struct message handover;

	if (launch_decode(plan, &gateway->net, err) < 0 ||
	    gateway_open(gateway, GATEWAY_LOG_FD, err) < 0)
		return -1;
	if (message_receive(GATEWAY_CHANNEL_FD, &handover) <= 0 || handover.fd_count <= WIRE_OTHERS)
		return error_set(err, "the gateway got no sockets");
	gateway->diag_fd = handover.fds[WIRE_DIAG];
	gateway->inside_fd = inside_start(gateway, err);
	set_limits(gateway);
	if (gateway->inside_fd < 0 || confine_gateway(err) < 0)
		return -1;
	if (take_sockets(gateway, &handover) < 0)
		return error_errno(err, "cannot set up the gateway's sockets");
	relay_open(gateway);
	publish_open(gateway, GATEWAY_PORTS_FD);
	commands_open(gateway, GATEWAY_CONTROL_FD);
	gateway_watch(gateway, GATEWAY_CHANNEL_FD, on_supervisor, gateway);
	event_base_dispatch(gateway->events);

	publish_close(gateway);
	drain(gateway);
	journal_close(gateway);
	return 0;
}

int main(int argc, char **argv)
{
	static struct gateway gateway = { .channel_fd = GATEWAY_CHANNEL_FD };
	struct error err;

	if (socket_get(GATEWAY_CHANNEL_FD, SOL_SOCKET, SO_TYPE) != SOCK_SEQPACKET) {
		say("the gateway is for dev-sandbox to start");
		return STATUS_FAILED;
	}
	signal(SIGPIPE, SIG_IGN);

	int result = serve(&gateway, argv + 1, &err);

	if (result < 0)
		gateway_notice(&gateway, "%s", err.text);
	gateway_close(&gateway);
	/* Exit handlers, such as a sanitizer's, would need calls that are gone by now. */
	_exit(result < 0 ? STATUS_FAILED : 0);
}
