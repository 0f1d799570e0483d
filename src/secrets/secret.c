#include "secrets/secret.h"

#include <inttypes.h>

#include "secrets/plan.h"

char *secret_placeholder(const char *prefix, const char *name)
{
	return text_format("%sdev_sandbox_placeholder_%016" PRIx64, prefix, text_hash(name));
}

bool secrets_are_brokered(const struct plan *plan)
{
	return !plan->secrets->unbrokered;
}

int secrets_add(struct plan *plan, const struct secret *secret, struct error *err)
{
	struct secret added = *secret;
	struct net_site site;

	list_each (host, &secret->hosts) {
		if (net_site_parse(*host, &site, err) < 0)
			return error_context(err, "%s: a host of %s", secret->origin, secret->name);
		if (!net_sites_have(&added.sites, &site))
			list_add(&added.sites, site);
	}
	list_each (earlier, &plan->secrets->all) {
		if (text_equal(earlier->name, secret->name)) {
			*earlier = added;
			return 0;
		}
	}
	if (plan->secrets->all.count == SECRETS_MAX)
		return error_set(err, "%s: more than %d secrets; declare fewer", secret->origin,
				 SECRETS_MAX);
	list_add(&plan->secrets->all, added);
	return 0;
}

void secrets_add_host(struct plan *plan, const char *name, const char *host)
{
	derived_add(&plan->secrets->more_hosts, name, host);
}

void secrets_add_exposed(struct plan *plan, const char *name, const char *reason,
			 const char *origin)
{
	list_add(&plan->secrets->exposed, (struct skip){ name, reason, origin });
}

void secrets_add_authorities(struct plan *plan, const char *host_path)
{
	list_add(&plan->secrets->authorities, host_path);
}
