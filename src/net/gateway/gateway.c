#include "net/gateway/gateway.h"

#include <stdio.h>
#include <sys/wait.h>

#include "base/message.h"
#include "net/gateway/journal.h"
#include "net/gateway/names.h"
#include "net/launch.h"
#include "net/netlink.h"
#include "net/socket.h"

int gateway_open(struct gateway *gateway, int log_fd, struct error *err)
{
	gateway->inside_fd = -1;
	gateway->lookup_fd = lookup_start(gateway, err);
	if (gateway->lookup_fd < 0 ||
	    upstream_configure(&gateway->upstream, &gateway->net, err) < 0)
		return -1;
	gateway->events = event_base_new();
	gateway->route_fd = netlink_open(NETLINK_ROUTE);
	if (!gateway->events || gateway->route_fd < 0)
		return error_errno(err, "cannot start the gateway");
	resolver_open(gateway);
	names_open(gateway);
	journal_open(gateway, log_fd);
	return 0;
}

void gateway_close(struct gateway *gateway)
{
	close(gateway->inside_fd);
	close(gateway->lookup_fd);
	while (wait(NULL) > 0)
		continue;
}

void gateway_watch(struct gateway *gateway, int fd, event_callback_fn handle, void *context)
{
	event_add(must(event_new(gateway->events, fd, EV_READ | EV_PERSIST, handle, context)),
		  NULL);
}

void gateway_wait(struct gateway *gateway, struct event *event, int fd, short what, int timeout_ms,
		  event_callback_fn handle, void *context)
{
	struct timeval timeout = { timeout_ms / 1000, timeout_ms % 1000 * 1000L };

	event_assign(event, gateway->events, fd, what, handle, context);
	event_add(event, timeout_ms ? &timeout : NULL);
}

int gateway_accept(struct gateway *gateway, int listener_fd)
{
	int fd = socket_accept(listener_fd, NULL);

	if (fd >= 0 && gateway->connections >= gateway->connections_max)
		socket_abort(take_fd(&fd));
	if (fd >= 0)
		gateway->connections++;
	return fd;
}

void gateway_notice(const struct gateway *gateway, const char *format, ...)
{
	struct message message = { .type = GATEWAY_NOTICE };
	va_list args;

	va_start(args, format);
	auto_free char *text = text_vformat(format, args);
	va_end(args);
	snprintf(message.text, sizeof message.text, "%s", text);
	message_send(gateway->channel_fd, &message);
}
