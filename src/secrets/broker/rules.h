/* Whether a secret may be used for a request. Nothing here does input or output. */
#pragma once

#include "net/http.h"
#include "net/sites.h"
#include "secrets/rule.h"

/* NULL if it may, or else why not, allocated. `request` has a path as its target. */
char *rules_refusal(const secret_rules *rules, const char *secret_name, const struct net_site *site,
		    const struct http_head *request);
