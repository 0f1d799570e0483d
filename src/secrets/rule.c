#include "secrets/rule.h"

#include <fnmatch.h>
#include <string.h>

bool secret_is_named(const char *names, const char *name)
{
	auto_free char *patterns = text_copy(names), *kind = text_slice(name, strcspn(name, "@"));

	for (char *rest = patterns, *pattern; (pattern = strsep(&rest, ","));)
		if (fnmatch(pattern, name, FNM_CASEFOLD) == 0 ||
		    fnmatch(pattern, kind, FNM_CASEFOLD) == 0)
			return true;
	return false;
}

bool secret_target_has_host(const char *target, const struct net_site *site)
{
	auto_free char *pattern = text_slice(target, strcspn(target, "/"));
	struct destination host = site->at;

	host.port = strchr(pattern, ':') ? host.port : 0;

	auto_free char *text = destination_format(&host);

	return text_equal(pattern, text) || fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}
