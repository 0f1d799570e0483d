/* The files in which gh and glab keep a token for each host, among settings that should come along.
 */
#pragma once

#include "plan/plan.h"

/* `line` is one of [secret-files]. Each token becomes the secret NAME@HOST. */
int secrets_plan_hosts_file(struct plan *plan, const struct settings *settings,
			    const struct setting *line, struct error *err);
