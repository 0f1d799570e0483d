#include "secrets/plan.h"

#include "net/plan.h"
#include "plan/env.h"
#include "secrets/hosts_file.h"
#include "secrets/trust.h"

enum {
	/* A shorter value turns up in other variables by chance. */
	DISTINCT_LENGTH_MIN = 12
};

char *secrets_placeholder_like(const struct settings *settings, const char *name, const char *value)
{
	const char *longest = "";

	settings_each (setting, settings, KEY_SECRET_PREFIX)
		list_each (prefix, &setting->words)
			if (text_after(value, *prefix) && strlen(*prefix) > strlen(longest))
				longest = *prefix;
	return secret_placeholder(longest, name);
}

static bool is_from_dotenv(const struct settings *settings, const char *value)
{
	list_each (setting, &settings->dotenv)
		if (setting->value == value)
			return true;
	return false;
}

static const struct variable *own_variable(const struct plan *plan, const struct settings *settings,
					   const char *name)
{
	const struct variable *last = NULL;

	list_each (variable, &plan->variables)
		if (text_equal(variable->name, name) && !is_from_dotenv(settings, variable->value))
			last = variable;
	return last;
}

const char *secrets_own_variable(const struct plan *plan, const struct settings *settings,
				 const char *name)
{
	const struct variable *variable = own_variable(plan, settings, name);

	return variable && variable->value && *variable->value ? variable->value : NULL;
}

/* The last line for each name. One whose first host is an unset $NAME counts too. */
static setting_list declarations(const struct settings *settings)
{
	setting_list lines = { 0 }, last = { 0 };
	strings names = { 0 };

	list_append(&lines, &settings->skipped);
	list_append(&lines, &settings->all);
	for (size_t i = lines.count; i--;) {
		if (lines.items[i].key == KEY_SECRET &&
		    !strings_have(&names, lines.items[i].name)) {
			list_add(&names, lines.items[i].name);
			list_add(&last, lines.items[i]);
		}
	}
	free(lines.items);
	return last;
}

int secrets_plan_early(struct plan *plan, const struct settings *settings, struct error *err)
{
	struct secrets_plan *secrets = plan->secrets;
	setting_list declared = declarations(settings);

	if (settings_flag(settings, KEY_NO_BROKER))
		secrets->unbrokered = "--no-broker is given";
	else if (settings_last(settings, KEY_BROKER) && !settings_flag(settings, KEY_BROKER))
		secrets->unbrokered = "broker = no is set";
	secrets->exposed_on_purpose = secrets->unbrokered;
	if (!secrets->unbrokered && plan->net->mode == NET_HOST)
		secrets->unbrokered = "--net host has no gateway";
	list_each (line, &declared) {
		const char *value = getenv(line->name);

		if (value && *value && !own_variable(plan, settings, line->name))
			plan_setenv_secret(plan, line->name, value, line->origin);
	}
	settings_each (setting, settings, KEY_SECRET_FILE)
		if (secrets_plan_hosts_file(plan, settings, setting, err) < 0)
			return -1;
	return 0;
}

/* A word may end with $NAME. It is left out if that is not set. */
static strings hosts_of(const struct plan *plan, const struct settings *settings,
			const struct setting *line)
{
	strings words = { 0 }, hosts = derived_find_all(&plan->secrets->more_hosts, line->name);

	list_each (word, &line->words) {
		strings parts = text_split(*word, ",");

		list_append(&words, &parts);
	}
	list_each (word, &words) {
		const char *dollar = strchr(*word, '$');
		const char *value =
			dollar ? secrets_own_variable(plan, settings, dollar + 1) : NULL;

		value = value || !dollar ? value : getenv(dollar + 1);
		if (!dollar)
			list_add(&hosts, *word);
		else if (value && *value &&
			 (dollar == *word ||
			  name_normalize(value, strlen(value), (char[NAME_SIZE]){ 0 })))
			list_add(&hosts,
				 text_format("%.*s%s", (int)(dollar - *word), *word, value));
	}
	return hosts;
}

/* Inside, localhost is the sandbox itself, which can never be what the user means. */
static int add_host_ports(struct plan *plan, const struct secret *secret, struct error *err)
{
	struct net_site site;

	list_each (host, &secret->hosts)
		if (net_site_parse(*host, &site, err) == 0 && destination_is_localhost(&site.at) &&
		    net_add_rule(plan->net, &(struct net_rule){ site.at }, err) < 0)
			return error_context(err, "%s", secret->origin);
	return 0;
}

/* The user's own secret never goes inside. One that a shipped profile names may have to. */
static int declare(struct plan *plan, const struct settings *settings, const struct setting *line,
		   struct error *err)
{
	const char *name = line->name, *value = secrets_own_variable(plan, settings, name);
	bool shipped = net_origin_is_shipped(plan->host, line->origin);
	struct secret secret = { name, .value = value, .origin = line->origin };

	if (!value && line->required && plan->use == DERIVED_KEEP)
		return error_set(
			err, "%s: %s has no value; export it, or give it one under [env-commands]",
			line->origin, name);
	if (!value && !shipped)
		plan_skip(plan, name, "it has no value on the host", line->origin);
	if (!value || (shipped && plan_getenv(plan, name) != value))
		return 0;
	secret.hosts = hosts_of(plan, settings, line);

	const char *obstacle =
		secret.hosts.count ? plan->secrets->unbrokered : "no host is known for it";

	if (obstacle && !shipped)
		return error_set(
			err,
			"%s: cannot keep %s outside, since %s; change that, or let the sandbox read it with --env %s in place of this",
			line->origin, name, obstacle, name);
	if (obstacle) {
		secrets_add_exposed(plan, name, obstacle, line->origin);
		return 0;
	}
	secret.placeholder = secrets_placeholder_like(settings, name, value);
	plan_setenv(plan, name, secret.placeholder, line->origin);
	if (secrets_add(plan, &secret, err) < 0)
		return -1;
	return shipped ? 0 : add_host_ports(plan, &secret, err);
}

/* The same token often stands in a second variable, or in a URL. */
static void replace_copies(struct plan *plan, const struct secret *secret)
{
	size_t length = secret->value ? strlen(secret->value) : 0;

	if (length < DISTINCT_LENGTH_MIN || strstr(secret->placeholder, secret->value))
		return;
	list_each (variable, &plan->variables)
		for (const char *at;
		     variable->value && (at = strstr(variable->value, secret->value));)
			variable->value =
				text_format("%.*s%s%s", (int)(at - variable->value),
					    variable->value, secret->placeholder, at + length);
}

static bool are_methods(const char *text)
{
	static const char *const known[] = { "*",    "read", "write", "GET",	"HEAD",
					     "POST", "PUT",  "PATCH", "DELETE", "OPTIONS" };
	strings words = text_split(text, ",");
	size_t found = 0;

	list_each (word, &words)
		for (size_t i = 0; i < COUNT(known); i++)
			found += strcasecmp(*word, known[i]) == 0;
	return found && found == words.count;
}

/* A misspelt name would leave the secret that was meant without its limits. */
static void check_names(struct plan *plan, const struct secret_rule *rule)
{
	strings names = { 0 };

	list_each (secret, &plan->secrets->all) {
		if (secret_is_named(rule->names, secret->name))
			return;
		list_add(&names, secret->name);
	}
	list_each (exposed, &plan->secrets->exposed)
		if (secret_is_named(rule->names, exposed->path))
			list_add(&plan->notices,
				 text_format(
					 "%s: this rule cannot hold, since %s goes inside as it is",
					 rule->origin, exposed->path));

	const char *nearest = strings_nearest(&names, rule->names);

	plan_skip(plan, rule->names, "this rule names no secret of this launch", rule->origin);
	if (nearest)
		list_add(&plan->notices, text_format("%s: no secret is called %s; did you mean %s?",
						     rule->origin, rule->names, nearest));
}

static int add_rule(struct plan *plan, const struct setting *line, struct error *err)
{
	const char *const *words = line->words.items;

	if (line->words.count < 3 || !are_methods(words[1]))
		return error_set(
			err,
			"%s: write NAME METHODS HOST/PATH..., where METHODS is read, write, * or such as GET,POST",
			line->origin);

	struct secret_rule rule = { line->key == KEY_SECRET_PERMIT, words[0], words[1],
				    .origin = line->origin };

	for (words += 2; *words; words++) {
		const char *scheme_end = strstr(*words, "://"),
			   *target = scheme_end ? scheme_end + 3 : *words;

		if (*target == '/' || strchr(target, '?'))
			return error_set(
				err,
				"%s: '%s' is not HOST/PATH; start with a host or *, and leave out the query",
				line->origin, *words);
		list_add(&rule.targets, target);
	}
	if (!net_origin_is_shipped(plan->host, line->origin))
		check_names(plan, &rule);
	list_add(&plan->secrets->rules, rule);
	return 0;
}

static int add_rules(struct plan *plan, const struct settings *settings, struct error *err)
{
	list_each (line, &settings->all)
		if ((line->key == KEY_SECRET_PERMIT || line->key == KEY_SECRET_DENY) &&
		    add_rule(plan, line, err) < 0)
			return -1;
	settings_each (line, settings, KEY_SECRET_HEADER) {
		if (line->words.count < 2)
			return error_set(err, "%s: write header = NAME HEADER", line->origin);
		list_each (secret, &plan->secrets->all)
			if (secret_is_named(*line->words.items, secret->name))
				strings_add_argv(&secret->headers, line->words.items + 1);
	}
	return 0;
}

static void note_exposed(struct plan *plan, const struct setting *line, const char *word)
{
	auto_free char *path = host_expand_home(plan->host, word);
	const struct mount *row = *path == '/' ? mount_find(&plan->mounts, path) : NULL;
	const char *value = plan_getenv(plan, word);

	if (row ? row->shows && text_equal(row->target, path)
		: value && *value && !strstr(value, "_placeholder_"))
		secrets_add_exposed(plan, host_shorten_home(plan->host, path),
				    "it is not sent in a header that the broker can fill in",
				    line->origin);
}

int secrets_plan_variables(struct plan *plan, const struct settings *settings, struct error *err)
{
	setting_list declared = declarations(settings);

	for (size_t i = declared.count; i--;)
		if (declare(plan, settings, &declared.items[i], err) < 0)
			return -1;
	settings_each (line, settings, KEY_SECRET_EXPOSED)
		list_each (word, &line->words)
			note_exposed(plan, line, *word);
	list_each (secret, &plan->secrets->all) {
		replace_copies(plan, secret);
		/* A launch with another value must not join a sandbox whose broker has this one. */
		plan_identify(plan, secret->name);
		plan_identify(plan, secret->value ? secret->value : secret->file);
		list_each (host, &secret->hosts)
			plan_identify(plan, *host);
		list_each (site, &secret->sites)
			if (net_is_private(plan->net) &&
			    !net_sites_have(&plan->net->intercepted, site))
				list_add(&plan->net->intercepted, *site);
	}
	return add_rules(plan, settings, err) < 0 ? -1 : secrets_plan_trust(plan, settings, err);
}
