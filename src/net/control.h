/*
 * The network of a running sandbox, for commands on the host. `run_fd` is that sandbox's directory
 * in the project's state, which it cannot see. Two files there belong to the gateway: a socket that
 * takes one request a connection, and the published ports, a line "INSIDE HOST" for each.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/memory.h"
#include "net/address.h"

#define CONTROL_SOCKET_NAME "gateway"
#define CONTROL_PORTS_NAME "ports"

enum {
	/* text: a destination */
	CONTROL_ALLOW = 1,
	/* value: a port. The answer brings a socket that is connecting to it. */
	CONTROL_CONNECT,
	CONTROL_DONE,
	/* text: why */
	CONTROL_FAILED,
};

struct published_port {
	uint16_t inside, host;
};

typedef LIST(struct published_port) published_ports;

/* False for a sandbox whose network is `host` or `none`. */
bool net_has_gateway(int run_fd);
/* Allows a destination from now until the sandbox ends. */
int net_allow(int run_fd, const char *destination, struct error *err);
/* A non-blocking socket connected to a port inside, if the plan lets it appear on the host. */
int net_connect_published(int run_fd, uint16_t port, struct error *err);
/* The ports that appear on the host's loopback now. The caller frees the items. */
published_ports net_published_ports(int run_fd);
