#include "agent/plan.h"

#include <inttypes.h>
#include <string.h>

#include "agent/program.h"
#include "agent/stamp.h"
#include "base/path.h"
#include "net/plan.h"
#include "plan/cover.h"
#include "plan/env.h"
#include "plan/paths.h"
#include "plan/resolve.h"
#include "plan/share.h"
#include "plan/system.h"
#include "store/store.h"

#define LOGIN_INSIDE PLAN_OWN_DIR "/login"
#define FROM_SETTINGS "the agent's settings"
#define FOR_IMPORT "bringing in the agent's settings"

/* Where the host keeps what the sandbox has at `path`. */
static const char *on_host(const struct settings *settings, const char *path)
{
	const char *found = path;

	settings_each (moved, settings, KEY_AGENT_MOVED) {
		const char *rest = moved->second ? path_below(path, moved->second) : NULL;

		if (rest)
			found = path_join(moved->value, rest);
	}
	return found;
}

/* A rule on which the job's result does not depend, so jobs that differ in it share a stamp. */
static void add_aside(struct agent_job *job, const struct setting *from, const char *path,
		      const char *text)
{
	list_add(&job->rules, (struct setting){ from->key, .value = path, .second = text,
						.origin = from->origin });
}

static void add_rule(struct agent_job *job, const struct setting *from, const char *path,
		     const char *text)
{
	add_aside(job, from, path, text);
	job->key = (job->key * 31 + text_hash(path)) * 31 + text_hash(text) +
		   text_hash(keys[from->key].name);
}

static int check_in_home(const struct plan *plan, const struct setting *setting, const char *path,
			 struct error *err)
{
	const char *rest = path_below(path, plan->host->home);

	if (rest && *rest)
		return 0;
	return error_set(err, "%s: %s is not in your home; write %s = ~/%s", setting->origin, path,
			 keys[setting->key].name, keys[setting->key].argument);
}

/* Settings name the agent's files by their paths on the host, so those must lead to them. */
static int add_moved(struct plan *plan, const struct setting *moved, struct error *err)
{
	if (!moved->second)
		return error_set(err, "%s: write moved = HOST-PATH -> PATH", moved->origin);

	struct resolved resolved = resolve_path(moved->value);

	if (!resolved.failure && !resolved.file && !path_below(moved->second, moved->value) &&
	    !path_below(moved->value, moved->second) &&
	    !path_below(plan->host->project, resolved.path) &&
	    !path_below(resolved.path, plan->host->project))
		plan_add(plan, (struct mount){ MOUNT_LINK, moved->value, .content = moved->second,
					       .origin = moved->origin });
	return 0;
}

/* Each match by itself, so that the agent can install more beside them. */
static int add_shared(struct plan *plan, const struct settings *settings,
		      const struct setting *setting, struct error *err)
{
	const char *pattern = setting->value, *wild = pattern + strcspn(pattern, "*?[");
	const char *slash = memrchr(pattern, '/', (size_t)(wild - pattern));
	const char *inside = text_slice(pattern, (size_t)(slash - pattern));
	const char *outside = on_host(settings, inside);
	strings paths = { 0 };

	list_add(&plan->agent->share_origins, setting->origin);
	paths_match(outside, slash + 1, &paths);
	list_each (path, &paths) {
		struct mount row = { MOUNT_READ_ONLY, path_join(inside, path_below(*path, outside)),
				     *path, .origin = setting->origin };

		if (plan_share(plan, row, false, err) < 0)
			return -1;
	}
	return 0;
}

static const char *expand_home(const struct plan *plan, const char *text)
{
	return text_after(text, "~/") ? path_absolute(plan->host->home, text + 2) : text;
}

static int add_merge(struct plan *plan, const struct setting *setting, struct error *err)
{
	const char *text = setting->value, *end = text + strcspn(text, " \t");
	const char *file = expand_home(plan, text_slice(text, (size_t)(end - text)));

	if (!*end)
		return error_set(err, "%s: nothing to merge; write merge = FILE SETTINGS",
				 setting->origin);
	add_rule(&plan->agent->settings, setting, file,
		 expand_home(plan, end + strspn(end, " \t")));
	return check_in_home(plan, setting, file, err);
}

/* "FILE KEY..." */
static int add_keys(struct plan *plan, const struct setting *setting, struct error *err)
{
	const strings *words = &setting->words;
	const char *file = path_absolute("/", words->items[0]);

	if (words->count < 2)
		return error_set(err, "%s: no key follows the file; write FILE KEY",
				 setting->origin);
	for (size_t i = 1; i < words->count; i++)
		add_rule(&plan->agent->settings, setting, file, words->items[i]);
	return check_in_home(plan, setting, file, err);
}

static int add_setting(struct plan *plan, const struct settings *settings,
		       const struct setting *setting, struct error *err)
{
	switch (setting->key) {
	case KEY_AGENT_MOVED:
		return add_moved(plan, setting, err);
	case KEY_AGENT_SHARE:
		if (check_in_home(plan, setting, setting->value, err) < 0)
			return -1;
		return add_shared(plan, settings, setting, err);
	case KEY_AGENT_COPY:
		add_rule(&plan->agent->settings, setting, setting->value,
			 on_host(settings, setting->value));
		return check_in_home(plan, setting, setting->value, err);
	case KEY_AGENT_MERGE:
		return add_merge(plan, setting, err);
	case KEY_AGENT_LOGGED_IN:
		if (strchr(setting->words.items[0], '/'))
			return add_keys(plan, setting, err);
		return 0;
	case KEY_AGENT_PER_PROJECT:
	case KEY_AGENT_ANONYMOUS:
	case KEY_AGENT_ENDPOINT:
	case KEY_AGENT_VARIABLE:
		return add_keys(plan, setting, err);
	default:
		return 0;
	}
}

static void show_files(struct plan *plan, const struct agent_job *job, const char *target,
		       bool read_only, const char *origin)
{
	plan_add(plan, (struct mount){ MOUNT_STATE, target, path_join(job->directory, AGENT_FILES),
				       .read_only = read_only, .origin = origin });
}

static int plan_settings(struct plan *plan, const struct settings *settings, struct error *err)
{
	const struct setting *credentials = settings_last(settings, KEY_AGENT_CREDENTIALS);
	struct agent_job *job = &plan->agent->settings;

	list_each (setting, &settings->all)
		if (add_setting(plan, settings, setting, err) < 0)
			return -1;
	if (!job->rules.count)
		return 0;
	if (credentials)
		add_rule(job, credentials, on_host(settings, credentials->value), "");
	job->directory = store_path(plan->host, text_format("agent/%s/settings", plan->profile));
	show_files(plan, job, AGENT_SETTINGS_INSIDE, true, FOR_IMPORT);
	plan_add(plan, (struct mount){ MOUNT_READ_ONLY, AGENT_HELPER_INSIDE,
				       resolve_path(host_libexec(plan->host, "agent")).path,
				       .file = true, .origin = FOR_IMPORT });
	plan->agent->settings_current = stamp_is_current(job, &plan->agent->notes);
	return plan->agent->settings_current ? plan_agent_notes(plan, err) : 0;
}

int plan_agent_notes(struct plan *plan, struct error *err)
{
	const strings *notes = &plan->agent->notes;

	list_each (note, notes) {
		const char *url = text_after(*note, "endpoint=");
		const char *name = text_after(*note, "variable=");

		if (url && net_is_private(plan->net) &&
		    plan_net_endpoint(plan, url, FROM_SETTINGS, err) < 0)
			return -1;
		if (name && getenv(name) && !plan_getenv(plan, name))
			plan_setenv_secret(plan, name, getenv(name), FROM_SETTINGS);
	}
	plan->agent->has_key |= stamp_find(notes, "logged-in") != NULL;
	plan->agent->generation = stamp_find(notes, "generation");
	return 0;
}

static bool is_noted(const struct agent_plan *agent, const char *start, const char *directory)
{
	list_each (note, &agent->notes)
		if (text_after(*note, start) && path_below(*note + strlen(start), directory))
			return true;
	return false;
}

static bool is_foreign(const struct agent_plan *agent, const struct mount *row)
{
	return row->kind == MOUNT_READ_ONLY && strings_have(&agent->share_origins, row->origin) &&
	       is_noted(agent, "foreign=", row->source) && !is_noted(agent, "own=", row->source);
}

void plan_agent_trim(struct plan *plan)
{
	list_each (row, &plan->mounts)
		if (is_foreign(plan->agent, row) ||
		    (!plan->agent->importing && text_equal(row->origin, FOR_IMPORT)))
			*row = (struct mount){ MOUNT_DIRECTORY, row->target, .origin = row->origin,
					       .parent = row->parent };
}

static bool is_set(const struct plan *plan, const struct settings *settings, const char *name)
{
	const char *value = plan_getenv(plan, name);

	list_each (setting, &settings->dotenv)
		if (text_equal(setting->name, name))
			value = setting->value;
	return value && *value;
}

static void add_refresh(struct plan *plan, const struct settings *settings)
{
	const struct setting *refresh = settings_last(settings, KEY_AGENT_REFRESH);
	strings words = program_words(plan->host, settings, KEY_AGENT_REFRESH);
	struct agent_job *job = &plan->agent->login;

	list_each (word, &words)
		add_aside(job, refresh, "", *word);
	settings_each (setting, settings, KEY_AGENT_LOGGED_IN) {
		if (strchr(setting->words.items[0], '/'))
			continue;
		list_each (name, &setting->words) {
			add_aside(job, setting, "", *name);
			plan->agent->has_key |= is_set(plan, settings, *name);
		}
	}
}

static int plan_login(struct plan *plan, const struct settings *settings, struct error *err)
{
	const struct setting *file = settings_last(settings, KEY_AGENT_CREDENTIALS);
	struct agent_job *job = &plan->agent->login;

	if (!file)
		return 0;
	if (!settings_last(settings, KEY_AGENT_SECRET))
		return error_set(err, "%s: name the refresh token's key with secret = NAME",
				 file->origin);
	plan->agent->credentials = on_host(settings, file->value);
	add_rule(job, file, plan->agent->credentials, file->value);
	list_each (setting, &settings->all)
		if (setting->key == KEY_AGENT_SECRET || setting->key == KEY_AGENT_EXPIRY)
			add_rule(job, setting, "", setting->value);
	add_refresh(plan, settings);
	job->directory = text_format("%s/logins/%016" PRIx64, plan->host->state_dir, job->key);
	show_files(plan, job, LOGIN_INSIDE, true, file->origin);
	plan_add(plan,
		 (struct mount){ MOUNT_LINK, file->value, .origin = file->origin,
				 .content = path_join(LOGIN_INSIDE, path_name(file->value)) });
	plan_cover(plan, plan->agent->credentials, MOUNT_HIDDEN, file->origin);
	return check_in_home(plan, file, file->value, err);
}

static void add_reindex(struct plan *plan, const struct setting *script)
{
	struct agent_plan *agent = plan->agent;

	if (!script || !agent->program)
		return;
	strings_add(&agent->reindex, "/bin/sh", "-c", script->value, agent->program);
	list_each (word, &agent->reindex)
		add_aside(&agent->transcripts, script, "", *word);
}

static int plan_transcripts(struct plan *plan, const struct settings *settings, struct error *err)
{
	const struct setting *setting = settings_last(settings, KEY_AGENT_TRANSCRIPTS);
	struct agent_job *job = &plan->agent->transcripts;

	if (!setting)
		return 0;

	bool by_slug = text_equal(path_name(setting->value), "{slug}");
	const char *inside = by_slug ? path_parent(setting->value) : setting->value;

	add_rule(job, setting, on_host(settings, inside), by_slug ? "slug" : "");
	job->directory =
		store_path(plan->host, text_format("agent/transcripts-%016" PRIx64, job->key));
	show_files(plan, job, inside, false, setting->origin);
	add_reindex(plan, settings_last(settings, KEY_AGENT_REINDEX));
	plan_cover(plan, job->rules.items->value, MOUNT_HIDDEN, setting->origin);
	return check_in_home(plan, setting, inside, err);
}

int plan_agent(struct plan *plan, const struct settings *settings, struct error *err)
{
	plan->agent->enabled = settings_last(settings, KEY_AGENT_PROGRAM) != NULL;
	plan->agent->login_command = program_words(plan->host, settings, KEY_AGENT_LOGIN);
	if (plan_program(plan, settings, err) < 0)
		return -1;
	if (!plan->agent->enabled)
		return 0;
	if (plan_settings(plan, settings, err) < 0 || plan_login(plan, settings, err) < 0)
		return -1;
	return plan_transcripts(plan, settings, err);
}

bool agent_is_logged_in(const struct agent_plan *agent)
{
	return agent->has_key || (agent->credentials && access(agent->credentials, F_OK) == 0);
}
