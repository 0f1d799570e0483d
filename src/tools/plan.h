/* The user's own tools and keys. */
#pragma once

#include "config/settings.h"

/* Where the sandbox finds what is derived from the user's git and ssh settings. */
#define TOOLS_DERIVED_DIR "/run/dev-sandbox/derived"

struct plan;

struct tools_plan {
	/* Patterns for git's settings. The last that matches decides; "!" starts a refusal. */
	strings git_patterns;
	/* Settings to add to git's, as NAME and VALUE in `words`. */
	setting_list git_additions;
	/* The user's ssh configuration, or NULL. */
	const char *ssh_config;
	const char *known_hosts;
	/* The host's gpg-agent is shared, or NULL. */
	const struct setting *gpg_agent;
	/* The launch stops if Nix trusts the user, or NULL. */
	const struct setting *nix_untrusted;
	/* Variables that a command on the host prints. */
	setting_list printed;
	strings notices;
};

int plan_tools(struct plan *plan, const struct settings *settings, struct error *err);
