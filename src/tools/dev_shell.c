/*
 * The variables of a development shell: one of nix develop, nix-shell, devenv or direnv. The helper
 * finds out which names the shell has set, and the values are those of this process.
 */
#include <string.h>

#include "plan/env.h"
#include "tools/plan.h"
#include "tools/url.h"

#define ORIGIN "your development shell"

enum {
	/* A shorter value turns up in others by chance. */
	SECRET_LENGTH_MIN = 6
};

/* What the helper's answer depends on. The first two say that there is such a shell. */
static const char *const marks[] = { "IN_NIX_SHELL",   "DIRENV_DIFF",	 "DIRENV_DIR",
				     "DIRENV_WATCHES", "DEVENV_DOTFILE", "NIX_GCROOT",
				     "NIX_STORE",      "name",		 "out",
				     "shellHook" };

struct passing {
	/* Named by the helper. A `public` one has its value in the Nix store, for all to read. */
	strings set, public;
	/* Patterns from the profile. */
	strings of_nix, never, secret;
	/* The start of a path in the Nix store, or NULL outside a Nix shell. */
	const char *store;
	/* Of the host's variables with a secret's name. */
	strings secret_values;
};

/* The profile may have set or removed it. */
static bool is_decided(const struct plan *plan, const char *name)
{
	list_each (variable, &plan->variables)
		if (text_equal(variable->name, name))
			return true;
	return false;
}

/* A .env that direnv loads can say B=${TOKEN}. */
static bool copies_secret(const struct passing *passing, const char *value)
{
	list_each (secret, &passing->secret_values)
		if (strstr(value, *secret))
			return true;
	return false;
}

static bool is_secret(const struct passing *passing, const char *name, const char *value)
{
	bool local = strstr(value, "@localhost") || strstr(value, "@127.0.0.1");

	if (strings_have(&passing->public, name) ||
	    (passing->store && text_after(value, passing->store)))
		return false;
	return settings_match(&passing->secret, name) || (url_has_login(value) && !local) ||
	       looks_like_token(value, strlen(value)) || copies_secret(passing, value);
}

static void pass(struct plan *plan, const struct passing *passing, const char *name,
		 const char *value)
{
	/* Setup hooks export more than a derivation names. */
	bool of_nix = passing->store &&
		      (strstr(value, passing->store) || settings_match(&passing->of_nix, name));

	if (!(of_nix || strings_have(&passing->set, name) ||
	      strings_have(&passing->public, name)) ||
	    settings_match(&passing->never, name) || is_decided(plan, name))
		return;
	if (!is_secret(passing, name, value)) {
		plan_setenv_secret(plan, name, value, ORIGIN);
		return;
	}

	const char *reason = text_format("it may be a key or token; --env %s passes it", name);

	follow_miss(plan, text_format("$%s", name), reason, ORIGIN);
	list_add(&plan->tools->said_once,
		 text_format("$%s of " ORIGIN " stays outside: %s", name, reason));
}

int plan_dev_shell(struct plan *plan, const struct settings *settings, struct error *err)
{
	if (!settings_flag(settings, KEY_DEV_SHELL) || (!getenv(marks[0]) && !getenv(marks[1])))
		return 0;

	struct derived_job job = tools_job(plan->host, "dev-shell", "dev-shell");
	const char *store = getenv("NIX_STORE");
	strings notes, names = { 0 };

	for (size_t i = 0; i < COUNT(marks); i++)
		if (getenv(marks[i]))
			derived_add(&job.inputs, marks[i], getenv(marks[i]));
	list_each (cover, &plan->covers)
		if (is_users_cover(cover))
			derived_add(&job.inputs, "hidden", cover->path);
	if (derived_update(plan->host, &job, plan->use, &notes, err) < 0)
		return -1;

	struct passing passing = {
		derived_find_all(&notes, "set"),
		derived_find_all(&notes, "public"),
		settings_words(settings, KEY_NIX_VARIABLES),
		settings_words(settings, KEY_HOST_VARIABLES),
		settings_words(settings, KEY_SECRET_NAMES),
		getenv("IN_NIX_SHELL") ? text_format("%s/", store ? store : "/nix/store") : NULL,
	};

	if (derived_find(&notes, "missed"))
		follow_miss(plan, "direnv's variables", derived_find(&notes, "missed"), ORIGIN);
	plan->project_variables = passing.set;
	for (char **entry = environ; *entry; entry++) {
		const char *name = text_slice(*entry, strcspn(*entry, "=")), *value = getenv(name);

		if (!value)
			continue;
		list_add(&names, name);
		if (strlen(value) >= SECRET_LENGTH_MIN && *value != '/' &&
		    !strings_have(&passing.public, name) && settings_match(&passing.secret, name))
			list_add(&passing.secret_values, value);
	}
	list_each (name, &names)
		pass(plan, &passing, *name, getenv(*name));
	return 0;
}
