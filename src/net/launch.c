#include "net/launch.h"

/* What the C library's resolver reads. Nothing else of the host's environment is passed. */
static const char *const resolver_variables[] = { "LOCALDOMAIN", "RES_OPTIONS" };

static void add_variable(strings *env, const char *name, const char *value)
{
	if (value)
		list_add(env, text_format("%s=%s", name, value));
}

void launch_encode(const struct net_plan *net, strings *argv, strings *env)
{
	list_add(argv, net->mode == NET_ALLOWLIST ? "allowlist" : "internet");
	if (net->ipv6)
		list_add(argv, "ipv6");
	list_each (rule, &net->rules) {
		auto_free char *to = destination_format(&rule->to);

		list_add(argv, text_format("%s=%s", rule->shipped ? "shipped" : "allow", to));
	}
	list_each (port, &net->host_ports)
		list_add(argv, text_format("allow=localhost:%u", *port));
	list_each (range, &net->publish)
		list_add(argv, text_format("publish=%u-%u", range->first, range->last));

	add_variable(env, "HTTPS_PROXY", net->https_proxy);
	add_variable(env, "HTTP_PROXY", net->http_proxy);
	add_variable(env, "NO_PROXY", net->no_proxy);
	for (size_t i = 0; i < COUNT(resolver_variables); i++)
		add_variable(env, resolver_variables[i], getenv(resolver_variables[i]));
}

static int decode(const char *argument, struct net_plan *net, struct error *err)
{
	const char *shipped = text_after(argument, "shipped=");
	const char *allowed = shipped ? shipped : text_after(argument, "allow=");
	const char *published = text_after(argument, "publish=");
	struct net_rule rule = { .shipped = shipped != NULL };
	struct port_range range;

	if (allowed)
		return destination_parse(allowed, &rule.to, err) < 0
			       ? -1
			       : net_add_rule(net, &rule, err);
	if (published && port_range_parse(published, &range, err) == 0)
		list_add(&net->publish, range);
	else if (text_equal(argument, "internet"))
		net->mode = NET_INTERNET;
	else if (text_equal(argument, "ipv6"))
		net->ipv6 = true;
	else if (!text_equal(argument, "allowlist"))
		return error_set(err, "the gateway does not understand %s", argument);
	return 0;
}

int launch_decode(char *const *arguments, struct net_plan *net, struct error *err)
{
	*net = (struct net_plan){
		.mode = NET_ALLOWLIST,
		.https_proxy = getenv("HTTPS_PROXY"),
		.http_proxy = getenv("HTTP_PROXY"),
		.no_proxy = getenv("NO_PROXY"),
	};
	for (; *arguments; arguments++)
		if (decode(*arguments, net, err) < 0)
			return -1;
	return 0;
}
