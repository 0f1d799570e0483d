#include "net/gateway/upstream.h"

#include <string.h>

#include "net/gateway/http.h"

static int read_proxy(struct proxy *proxy, const char *url, struct error *err)
{
	auto_free char *credentials = NULL;

	if (url && destination_parse_url(url, &proxy->at, &credentials, err) < 0)
		return -1;
	proxy->authorization = credentials ? http_authorization(credentials) : "";
	return 0;
}

/* As curl reads it: a name covers those below it too, and what makes no sense is passed over. */
static void add_exception(struct upstream *upstream, const char *entry)
{
	struct destination direct;

	if (destination_parse(entry + strspn(entry, "*."), &direct, UNREPORTED) < 0)
		return;
	list_add(&upstream->direct, direct);
	if (direct.kind == DESTINATION_NAME) {
		direct.kind = DESTINATION_WILDCARD;
		list_add(&upstream->direct, direct);
	}
}

int upstream_configure(struct upstream *upstream, const struct net_plan *net, struct error *err)
{
	strings exceptions = text_split(net->no_proxy ? net->no_proxy : "", ", \t");

	if (strings_have(&exceptions, "*"))
		return 0;
	list_each (entry, &exceptions)
		add_exception(upstream, *entry);
	if (read_proxy(&upstream->secure, net->https_proxy, err) < 0)
		return -1;
	return read_proxy(&upstream->plain, net->http_proxy ? net->http_proxy : net->https_proxy,
			  err);
}

const struct proxy *upstream_for(const struct upstream *upstream, const struct target *target)
{
	uint16_t port = target->to.port;
	const struct proxy *proxy = port == 80 || !port ? &upstream->plain : &upstream->secure;

	if (!proxy->at.port || target->place != PLACE_INTERNET || target->protocol == NET_UDP)
		return NULL;
	list_each (direct, &upstream->direct)
		if ((port || !direct->port) &&
		    destination_matches(direct, target->name,
					target->unresolved ? NULL : &target->to.address, port))
			return NULL;
	return proxy;
}
