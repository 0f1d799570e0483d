/*
 * The gateway: the one process that holds sockets both of the sandbox's network and of the host's.
 *
 *   tcp, udp, dns, front   take what the sandbox sends (through raw, packet, dns_message, http)
 *   names, place, policy   decide where that would go, and whether it may
 *   dial, upstream         connect from the host, perhaps through its proxy
 *   relay, inspect, tls    carry a connection, checking which site it asks for
 *   publish, commands      serve the host: ports, and `allow`
 *   journal                keeps the log
 *   lookup, inside         two small children, for what confine takes from the gateway itself
 */
#pragma once

#include <event2/event.h>
#include <event2/event_struct.h>

#include "net/gateway/upstream.h"
#include "net/plan.h"

struct gateway {
	struct net_plan net;
	struct upstream upstream;
	struct event_base *events;
	/* To the supervisor, or -1. */
	int channel_fd;
	/* The kernel cannot divert traffic, so programs come to us as to a proxy. */
	bool is_proxy;

	/* Sockets of the sandbox's network. */
	int diag_fd, raw_v4_fd, raw_v6_fd;
	/* To the children: one makes more of those, the other looks up names. */
	int inside_fd, lookup_fd;
	/* The host's routing table. */
	int route_fd;

	/* TCP connections in any state, and how many the descriptors allow. */
	size_t connections, connections_max;
	size_t udp_flows_max;

	struct journal *journal;
	struct names *names;
	struct publisher *publisher;
	struct relays *relays;
	struct resolver *resolver;
	struct tcp *tcp;
};

/* Sets up what it takes to judge a destination. `net` and `channel_fd` must be set. */
int gateway_open(struct gateway *gateway, int log_fd, struct error *err);
/* Ends the children. */
void gateway_close(struct gateway *gateway);

/* Calls `handle` whenever `fd` is readable, for as long as the gateway runs. */
void gateway_watch(struct gateway *gateway, int fd, event_callback_fn handle, void *context);

/* Calls `handle` once: when `fd` is ready for `what`, or after `timeout_ms` unless that is 0. */
void gateway_wait(struct gateway *gateway, struct event *event, int fd, short what, int timeout_ms,
		  event_callback_fn handle, void *context);

/* Accepts a connection and counts it. Beyond the limit it is reset, and the result is -1. */
int gateway_accept(struct gateway *gateway, int listener_fd);

/* Has the supervisor print a line. */
PRINTF_LIKE(2) void gateway_notice(const struct gateway *gateway, const char *format, ...);

#define allocate(type) ((type *)must(calloc(1, sizeof(type))))
