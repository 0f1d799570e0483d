#include "net/sites.h"

#include <string.h>

#include "base/text.h"

int net_site_parse(const char *text, struct net_site *site, struct error *err)
{
	const char *mark = strstr(text, "://"), *start = mark ? mark + 3 : text;
	auto_free char *authority = text_slice(start, mark ? strcspn(start, "/?#") : strlen(start));
	const char *at = strrchr(authority, '@');
	bool secure = strncasecmp(text, "https:", 6) == 0 || strncasecmp(text, "wss:", 4) == 0;

	site->plain = strncasecmp(text, "http:", 5) == 0 || strncasecmp(text, "ws:", 3) == 0;
	if (mark && !secure && !site->plain)
		return error_set(err, "a URL must start with https:// or http://");
	if (destination_parse(at ? at + 1 : authority, &site->at, err) < 0)
		return -1;
	if (!destination_is_one_host(&site->at) &&
	    (site->at.kind != DESTINATION_WILDCARD || site->plain || !strchr(site->at.name, '.')))
		return error_set(err, "%s is too many hosts; name each of them",
				 at ? at : authority);
	if (!mark && destination_is_localhost(&site->at))
		site->plain = true;
	if (!site->at.port)
		site->at.port = site->plain ? 80 : 443;
	return 0;
}

char *net_site_format(const struct net_site *site)
{
	auto_free char *authority = destination_format(&site->at);

	return text_format("%s://%s", site->plain ? "http" : "https", authority);
}

static bool covers(const struct destination *known, const struct destination *host)
{
	if (destination_is_localhost(known))
		return destination_is_localhost(host);
	if (known->kind == DESTINATION_WILDCARD && host->kind == DESTINATION_NAME)
		return name_is_below(host->name, known->name) &&
		       text_equal(strchr(host->name, '.') + 1, known->name);
	return known->kind == host->kind && text_equal(known->name, host->name) &&
	       address_equal(&known->prefix.address, &host->prefix.address);
}

bool net_sites_have(const net_sites *sites, const struct net_site *site)
{
	list_each (known, sites)
		if (known->plain == site->plain && known->at.port == site->at.port &&
		    covers(&known->at, &site->at))
			return true;
	return false;
}
