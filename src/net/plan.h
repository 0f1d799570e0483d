/* What the sandbox can reach on the network. */
#pragma once

#include "config/settings.h"
#include "net/destination.h"

struct plan;

#define NET_NAME_SERVER "192.0.0.1"
/* In the state directory: the host's resolv.conf, for the sandboxes that have its network. */
#define NET_RESOLVER_COPY "resolv.conf"

enum {
	/* The gateway's own port inside: unassigned, and below those that programs can take. */
	NET_GATEWAY_PORT = 4,
	NET_HOST_PORTS_MAX = 50,
	NET_RULES_MAX = 10000,
};

enum net_mode {
	NET_INTERNET,
	NET_ALLOWLIST,
	NET_HOST,
	NET_NONE,
};

struct net_rule {
	struct destination to;
	/* It comes with dev-sandbox, so it opens no private address, wherever the name leads. */
	bool shipped;
	const char *origin;
};

struct net_plan {
	enum net_mode mode;
	/* Only if the host has it, since programs go by their own addresses. Set at launch. */
	bool ipv6;
	LIST(struct net_rule) rules;
	/* The host's TCP services that appear on the sandbox's loopback. */
	LIST(uint16_t) host_ports;
	/* The sandbox's ports that may appear on the host's. */
	LIST(struct port_range) publish;
	/* The host's own, or NULL. They may hold a password, so nothing prints them. */
	const char *https_proxy, *http_proxy, *no_proxy;
};

int plan_net(struct plan *plan, const struct settings *settings, struct error *err);

/* Allows the host and port of a URL that the user configured, even a local or private one. */
int plan_net_endpoint(struct plan *plan, const char *url, const char *origin, struct error *err);

const char *net_mode_name(enum net_mode mode);
bool net_is_private(const struct net_plan *net);
bool net_has_host_port(const struct net_plan *net, uint16_t port);

/* A destination as `allow` takes it: that may also be a URL without a path. */
int net_rule_parse(const char *text, struct net_rule *rule, struct error *err);
/* A rule for localhost becomes a host port. */
int net_add_rule(struct net_plan *net, const struct net_rule *rule, struct error *err);
