/*
 * The parts of a "token" note are NAME=VALUE, with the names of the members of `struct secret`. The
 * other notes that are read here are described in notes.c.
 */
#include "agent/broker.h"

#include "plan/env.h"
#include "secrets/plan.h"

/* The base URLs that the user has set for the agent, in its settings or in variables. */
static strings find_endpoints(const struct plan *plan, const struct settings *settings,
			      const struct agent *agent, const strings *notes)
{
	const char *beside = settings_last(&agent->rules, KEY_AGENT_PROGRAM)->beside;
	strings found = derived_find_all(notes, "endpoint"), urls = { 0 };

	list_each (note, &found)
		list_add(&urls, job_split(*note).items[2]);
	settings_each (setting, settings, KEY_ENDPOINT)
		if (text_equal(setting->beside, beside) &&
		    secrets_own_variable(plan, settings, setting->value))
			list_add(&urls, secrets_own_variable(plan, settings, setting->value));
	return urls;
}

static int declare_token(struct plan *plan, const strings *parts, const strings *endpoints,
			 struct error *err)
{
	strings hosts = derived_find_all(parts, "host");
	struct secret secret = {
		.name = derived_find(parts, "name"),
		.placeholder = derived_find(parts, "placeholder"),
		.headers = derived_find_all(parts, "header"),
		.value = derived_find(parts, "value"),
		.file = derived_find(parts, "file"),
		.keys = derived_find_all(parts, "key"),
		.origin = derived_find(parts, "origin"),
	};

	list_each (host, &hosts) {
		if (text_equal(*host, "else") && secret.hosts.count)
			break;
		if (text_equal(*host, "{endpoint}"))
			list_append(&secret.hosts, endpoints);
		else if (!text_equal(*host, "else"))
			list_add(&secret.hosts, *host);
	}
	return secrets_add(plan, &secret, err);
}

/* A variable that settings name works at the URLs beside those settings. */
static int declare_variable(struct plan *plan, const struct settings *settings,
			    const strings *notes, const strings *own, struct error *err)
{
	const char *name = own->items[2];
	struct secret secret = { name, .value = getenv(name), .origin = *own->items };
	bool in_profile = false;

	if (!secret.value || !*secret.value)
		return 0;
	list_each (note, notes) {
		strings parts = job_split(*note);

		if (parts.count > 4 && text_equal(parts.items[2], name) && *parts.items[3]) {
			secrets_add_host(plan, name, parts.items[3]);
			list_add(&secret.hosts, parts.items[3]);
			if (*parts.items[4])
				list_add(&secret.headers, parts.items[4]);
		}
	}
	settings_each (line, settings, KEY_SECRET)
		in_profile |= text_equal(line->name, name);
	/* The user has said otherwise, with [secrets] or --env. */
	if (in_profile || plan_getenv(plan, name))
		return 0;
	if (!secret.hosts.count || !secrets_are_brokered(plan)) {
		plan_setenv_secret(plan, name, secret.value, secret.origin);
		secrets_add_exposed(plan, name,
				    secret.hosts.count ? plan->secrets->unbrokered
						       : "no host is known for it",
				    secret.origin);
		return 0;
	}
	secret.placeholder = secrets_placeholder_like(settings, name, secret.value);
	plan_setenv(plan, name, secret.placeholder, secret.origin);
	return secrets_add(plan, &secret, err);
}

int broker_declare(struct plan *plan, const struct settings *settings, const struct agent *agent,
		   struct error *err)
{
	const strings *notes = &agent->notes;
	strings endpoints = find_endpoints(plan, settings, agent, notes);
	strings variables = derived_find_all(notes, "variable");
	strings key_names = settings_words(&agent->rules, KEY_AGENT_LOGGED_IN);

	list_each (name, &key_names)
		list_each (url, &endpoints)
			secrets_add_host(plan, *name, *url);
	list_each (note, notes) {
		const char *token = text_after(*note, "token="),
			   *variable = text_after(*note, "variable=");
		const char *exposed = text_after(*note, "exposed=");
		strings parts = job_split(token	     ? token
					  : variable ? variable
					  : exposed  ? exposed
						     : "");

		if ((token && declare_token(plan, &parts, &endpoints, err) < 0) ||
		    (variable && declare_variable(plan, settings, &variables, &parts, err) < 0))
			return -1;
		if (exposed)
			secrets_add_exposed(plan, parts.items[2],
					    secrets_are_brokered(plan) ? "no host is known for it"
								       : plan->secrets->unbrokered,
					    *parts.items);
	}
	return 0;
}
