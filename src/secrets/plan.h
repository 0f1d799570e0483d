/* Which secrets a sandbox may use, where and how. */
#pragma once

#include "plan/plan.h"
#include "secrets/rule.h"
#include "secrets/secret.h"

enum {
	SECRETS_MAX = 200
};

struct secrets_plan {
	/* Why there is no broker, or NULL. */
	const char *unbrokered;
	LIST(struct secret) all;
	secret_rules rules;
	/* NAME=PLACEHOLDER for those that are variables. */
	strings variables;
	/* What goes inside as it is. */
	skip_list exposed;
	/* The user has asked for that, and need not be told. */
	bool exposed_on_purpose;
	/* From secrets_add_host(), as NAME=HOST, and from secrets_add_authorities(). */
	strings more_hosts, authorities;
	/* In the project's state: what secrets/trust.h has made. NULL if nothing needs it. */
	const char *trust_directory;
};

/* Decides whether there is a broker, and lets the declared variables in. */
int secrets_plan_early(struct plan *plan, const struct settings *settings, struct error *err);
/* Puts placeholders in their place. */
int secrets_plan_variables(struct plan *plan, const struct settings *settings, struct error *err);

/* secret_placeholder() with the prefix that [secret-rules] knows for such a value. */
char *secrets_placeholder_like(const struct settings *settings, const char *name,
			       const char *value);
/* The plan's value of a variable, or NULL, passing over .sandbox.env, which the sandbox can write.
 */
const char *secrets_own_variable(const struct plan *plan, const struct settings *settings,
				 const char *name);
