#include "net/wire.h"

#include <linux/filter.h>
#include <netinet/tcp.h>

#include "net/divert.h"
#include "net/layout.h"
#include "net/netlink.h"
#include "net/routes.h"
#include "net/socket.h"

static void set_variable(strings *env, const char *name, const char *value)
{
	auto_free char *start = text_format("%s=", name);
	const char *entry = text_format("%s%s", start, value);

	list_each (old, env) {
		if (text_after(*old, start)) {
			*old = entry;
			return;
		}
	}
	list_add(env, entry);
}

static void name_proxy(strings *env)
{
	static const char *const proxies[] = { "http_proxy", "HTTP_PROXY", "https_proxy",
					       "HTTPS_PROXY" };
	auto_free char *url = text_format("http://127.0.0.1:%d", NET_GATEWAY_PORT);

	for (size_t i = 0; i < COUNT(proxies); i++)
		set_variable(env, proxies[i], url);
	set_variable(env, "no_proxy", "localhost,127.0.0.1,::1");
	set_variable(env, "NO_PROXY", "localhost,127.0.0.1,::1");
	set_variable(env, "NODE_USE_ENV_PROXY", "1");
}

/* Makes a listener deaf to every SYN but those that the gateway repeats: see gateway/tcp.c. */
static int hold_connections(int fd)
{
	static const struct sock_filter program[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, TCP_FLAGS_OFFSET),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, TH_SYN, 0, 2),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)(SKF_AD_OFF + SKF_AD_MARK)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, LAYOUT_MARK, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, UINT32_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};

	return socket_filter(fd, program, COUNT(program));
}

/* An IPv6 socket then serves both families. */
static int bind_everywhere(int fd, uint16_t port)
{
	struct endpoint any = { ADDRESS_V4(0, 0, 0, 0), port };

	if (socket_get(fd, SOL_SOCKET, SO_DOMAIN) == AF_INET6)
		any.address = in6addr_any;
	return socket_bind(fd, &any);
}

static int start_listening(int fd, uint16_t port)
{
	/* A connection to a remote port 8080 would otherwise stop programs from binding 8080. */
	if (socket_set(fd, SOL_SOCKET, SO_REUSEADDR, 1) < 0 || bind_everywhere(fd, port) < 0)
		return -1;
	return listen(fd, SOMAXCONN);
}

int wire_host_port(int fd, uint16_t port)
{
	return hold_connections(fd) < 0 ? -1 : start_listening(fd, port);
}

static int keep(struct message *handover, int fd)
{
	if (fd >= 0)
		handover->fds[handover->fd_count++] = fd;
	return fd;
}

static int open_sockets(const struct net_plan *net, struct message *handover)
{
	int family = AF_INET6, tcp = keep(handover, socket_open(family, SOCK_STREAM, 0));

	if (tcp < 0 && errno == EAFNOSUPPORT) {
		family = AF_INET;
		tcp = keep(handover, socket_open(family, SOCK_STREAM, 0));
	}

	int udp = keep(handover, socket_open(family, SOCK_DGRAM, 0));

	if (tcp < 0 || udp < 0 || keep(handover, netlink_open(NETLINK_SOCK_DIAG)) < 0 ||
	    keep(handover, socket_open(AF_INET, SOCK_RAW, IPPROTO_TCP)) < 0 ||
	    (family == AF_INET6 && keep(handover, socket_open(family, SOCK_RAW, IPPROTO_TCP)) < 0))
		return -1;
	if (!handover->value &&
	    (socket_set(tcp, SOL_IP, IP_TRANSPARENT, 1) < 0 ||
	     socket_set(udp, SOL_IP, IP_TRANSPARENT, 1) < 0 || hold_connections(tcp) < 0 ||
	     bind_everywhere(udp, NET_GATEWAY_PORT) < 0))
		return -1;
	list_each (port, &net->host_ports) {
		int fd = keep(handover, socket_open(family, SOCK_STREAM, 0));

		if (fd < 0 || wire_host_port(fd, *port) < 0)
			return -1;
	}
	return start_listening(tcp, NET_GATEWAY_PORT);
}

int net_wire(const struct net_plan *net, struct message *handover, strings *env, struct error *err)
{
	_Static_assert(WIRE_OTHERS + 3 + NET_HOST_PORTS_MAX <= MESSAGE_FDS_MAX, "a handover fits");
	auto_close int fd = netlink_open(NETLINK_ROUTE);

	if (fd < 0 || routes_loopback(fd) < 0)
		return error_errno(err, "cannot bring up the sandbox's loopback");
	if (net->mode == NET_NONE)
		return 0;
	if (divert_install(net->ipv6) < 0 || routes_online(fd, net->ipv6) < 0)
		handover->value = errno;
	if (handover->value)
		name_proxy(env);
	if (open_sockets(net, handover) < 0)
		return error_errno(err,
				   "cannot set up the private network (--net none needs none)");
	keep(handover, take_fd(&fd));
	return 0;
}
