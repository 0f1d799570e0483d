#include "plan/env.h"

#include <fnmatch.h>
#include <string.h>

#define BUILT_IN "built in"

void plan_setenv(struct plan *plan, const char *name, const char *value, const char *origin)
{
	list_add(&plan->variables,
		 (struct variable){ name, value, origin, false, plan->variables.count });
}

void plan_setenv_secret(struct plan *plan, const char *name, const char *value, const char *origin)
{
	list_add(&plan->variables,
		 (struct variable){ name, value, origin, true, plan->variables.count });
}

const char *plan_getenv(const struct plan *plan, const char *name)
{
	for (size_t i = plan->variables.count; i-- > 0;)
		if (strcmp(plan->variables.items[i].name, name) == 0)
			return plan->variables.items[i].value;
	return NULL;
}

void plan_pass_env(struct plan *plan, const struct setting *setting)
{
	size_t literal = strcspn(setting->value, "*?[");

	for (char **entry = environ; *entry; entry++) {
		const char *equals =
			strncmp(*entry, setting->value, literal) ? NULL : strchr(*entry, '=');
		auto_free char *name =
			equals ? text_slice(*entry, (size_t)(equals - *entry)) : NULL;

		if (name && fnmatch(setting->value, name, 0) == 0)
			plan_setenv_secret(plan, take_text(&name), text_copy(equals + 1),
					   setting->origin);
	}
}

static void apply(struct plan *plan, const struct settings *settings, size_t from)
{
	for (size_t i = from; i < settings->all.count; i++) {
		const struct setting *setting = &settings->all.items[i];

		if (setting->key == KEY_PASS_ENV)
			plan_pass_env(plan, setting);
		else if (setting->key == KEY_UNSET_ENV)
			plan_setenv(plan, setting->value, NULL, setting->origin);
		else if (setting->key == KEY_ENV || setting->key == KEY_ENV_PATH)
			plan_setenv(plan, setting->name, setting->value, setting->origin);
	}
}

int plan_env(struct plan *plan, const struct settings *settings, struct error *err)
{
	const struct host *host = plan->host;

	plan_setenv(plan, "HOME", host->home_spelled, BUILT_IN);
	plan_setenv(plan, "USER", host->user, BUILT_IN);
	plan_setenv(plan, "LOGNAME", host->user, BUILT_IN);
	plan_setenv(plan, "SHELL", host->shell, BUILT_IN);
	plan_setenv(plan, "PATH", "/usr/local/bin:/usr/bin:/bin", BUILT_IN);
	plan_setenv(plan, "XDG_RUNTIME_DIR", text_format("/run/user/%u", host->uid), BUILT_IN);
	apply(plan, settings, 0);
	settings_each (setting, settings, KEY_PATH) {
		const char *path = plan_getenv(plan, "PATH");

		if (strchr(setting->value, ':'))
			return error_set(
				err,
				"%s: a directory on PATH cannot have ':' in its name; give each its own line",
				setting->origin);
		plan_setenv(plan, "PATH",
			    path && *path ? text_format("%s:%s", setting->value, path)
					  : setting->value,
			    setting->origin);
	}
	return 0;
}

static int compare_variables(const void *first, const void *second)
{
	const struct variable *a = first, *b = second;
	int by_name = strcmp(a->name, b->name);

	return by_name ? by_name : a->order < b->order ? -1 : 1;
}

int plan_env_options(struct plan *plan, const struct settings *settings, struct error *err)
{
	list_each (setting, &settings->dotenv)
		plan_setenv_secret(plan, setting->name, setting->value, setting->origin);
	apply(plan, settings, settings->first_option);
	plan_setenv(plan, "PWD", plan->directory_spelled, BUILT_IN);
	plan_setenv(plan, "DEV_SANDBOX", "enabled", BUILT_IN);
	plan_setenv(plan, "DEV_SANDBOX_PROFILE", plan->profile, BUILT_IN);
	return 0;
}

int plan_env_settle(struct plan *plan, const struct settings *settings, struct error *err)
{
	struct variable *all = plan->variables.items;
	size_t kept = 0, size = 0;

	qsort(all, plan->variables.count, sizeof *all, compare_variables);
	for (size_t i = 0; i < plan->variables.count; i++) {
		if (!all[i].value ||
		    (i + 1 < plan->variables.count && !strcmp(all[i].name, all[i + 1].name)))
			continue;
		size += strlen(all[i].name) + strlen(all[i].value) + sizeof "=" + sizeof(char *);
		all[kept++] = all[i];
	}
	plan->variables.count = kept;
	if (size > (size_t)sysconf(_SC_ARG_MAX))
		return error_set(
			err,
			"the variables take %zu bytes, more than a program can be given; set fewer",
			size);
	return 0;
}

strings plan_environment(const struct plan *plan)
{
	strings environment = { 0 };

	list_each (variable, &plan->variables)
		list_add(&environment, text_format("%s=%s", variable->name, variable->value));
	return environment;
}
