#include "agent/plan.h"

#include <inttypes.h>
#include <string.h>

#include "agent/broker.h"
#include "agent/command.h"
#include "agent/notes.h"
#include "base/path.h"
#include "net/plan.h"
#include "plan/cover.h"
#include "plan/env.h"
#include "plan/follow.h"
#include "plan/resolve.h"
#include "plan/system.h"
#include "secrets/secret.h"
#include "store/store.h"

static void show_files(struct plan *plan, const struct derived_job *job, const char *target,
		       bool read_only, const char *origin)
{
	plan_add(plan,
		 (struct mount){ MOUNT_STATE, target, path_join(job->directory, DERIVED_FILES),
				 .read_only = read_only, .origin = origin });
}

static void describe_broker(const struct plan *plan, const struct agent *agent,
			    struct derived_job *job)
{
	derived_add(&job->inputs, "agent", agent->name);
	if (secrets_are_brokered(plan))
		derived_add(&job->inputs, "brokered", "yes");
}

static int plan_settings(struct plan *plan, struct agent *agent, struct error *err)
{
	const char *origin = "bringing in the agent's settings";
	struct derived_job *job = &agent->settings;

	*job = job_make(plan->host, "export");
	/* A sandbox with the broker must never see the snapshot of one without. */
	job->directory = store_path(plan->host,
				    text_format("agent/%s%s/settings", agent->profile,
						secrets_are_brokered(plan) ? "" : ".unbrokered"));
	describe_broker(plan, agent, job);
	settings_each (rule, &agent->rules, KEY_AGENT_TOKEN_END) {
		const char *key = rule->words.count > 2 ? getenv(rule->words.items[2]) : NULL;

		derived_add(&job->inputs, "key",
			    text_format("%" PRIx64, text_hash(key ? key : "")));
	}
	job_add_rules(job, &agent->rules, KEY_AGENT_MOVED, KEY_AGENT_LOGGED_IN, true);
	show_files(plan, job, text_format(AGENT_SETTINGS_INSIDE "%s", agent->name), true, origin);
	plan_add(plan, (struct mount){ MOUNT_READ_ONLY, AGENT_HELPER_INSIDE,
				       resolve_path(job->argv.items[0]).path, .file = true,
				       .origin = origin });
	list_each (rule, &agent->rules.all)
		if (rule->key == KEY_AGENT_COPY || rule->key == KEY_AGENT_SHARE)
			follow_skip(plan, rule->value);
	return notes_apply(plan, agent, job, plan->use, err);
}

static bool is_set(const struct plan *plan, const struct settings *settings, const char *name)
{
	const char *value = plan_getenv(plan, name);

	list_each (setting, &settings->dotenv)
		if (text_equal(setting->name, name))
			value = setting->value;
	return value && *value;
}

/* All who use one login renew it in one directory, whose lock keeps them from doing so at once. */
static void plan_renewal(const struct plan *plan, struct agent *agent)
{
	strings command = agent_command(agent, KEY_AGENT_REFRESH);
	struct derived_job *job = &agent->renewal;

	if (!command.count || plan->net->mode == NET_NONE)
		return;
	*job = job_make(plan->host, "renew");
	job->directory = text_format("%s/logins/renewal-%016" PRIx64, plan->host->state_dir,
				     text_hash(agent->credentials));
	job_add_rules(job, &agent->rules, KEY_AGENT_PROGRAM, KEY_AGENT_LOGGED_IN, true);
	derived_add(&job->inputs, "source", agent->credentials);
	list_each (word, &command)
		derived_add(&job->inputs, "word", *word);
}

static int plan_login(struct plan *plan, const struct settings *settings, struct agent *agent,
		      struct error *err)
{
	const struct setting *file = settings_last(&agent->rules, KEY_AGENT_CREDENTIALS);
	const char *inside = text_format(PLAN_OWN_DIR "/logins/%s", agent->name);
	struct derived_job *job = &agent->login;

	settings_each (names, &agent->rules, KEY_AGENT_LOGGED_IN)
		list_each (name, &names->words)
			agent->has_key |= is_set(plan, settings, *name);
	if (!file)
		return 0;
	if (!settings_last(&agent->rules, KEY_AGENT_SECRET))
		return error_set(err, "%s: name the refresh token's key with secret = NAME",
				 file->origin);
	agent->credentials = job_host_path(&agent->rules, file->value);
	*job = job_make(plan->host, "publish");
	job_add_rules(job, &agent->rules, KEY_AGENT_CREDENTIALS, KEY_AGENT_EXPOSED, false);
	describe_broker(plan, agent, job);
	derived_add(&job->inputs, "source", agent->credentials);
	job->directory =
		text_format("%s/logins/%016" PRIx64, plan->host->state_dir, derived_key(job));
	plan_renewal(plan, agent);
	show_files(plan, job, inside, true, file->origin);
	plan_add(plan, (struct mount){ MOUNT_LINK, file->value, .origin = file->origin,
				       .content = path_join(inside, path_name(file->value)) });
	if (agent == plan->agent->agents.items)
		plan_add(plan, (struct mount){ MOUNT_LINK, PLAN_OWN_DIR "/login", .content = inside,
					       .origin = file->origin });
	plan_cover(plan, agent->credentials, MOUNT_HIDDEN, file->origin);
	return notes_apply(plan, agent, job, plan->use, err);
}

static void plan_transcripts(struct plan *plan, struct agent *agent)
{
	const struct setting *setting = settings_last(&agent->rules, KEY_AGENT_TRANSCRIPTS);
	struct derived_job *job = &agent->transcripts;

	if (!setting)
		return;

	bool by_slug = text_equal(path_name(setting->value), "{slug}");
	const char *inside = by_slug ? path_parent(setting->value) : setting->value;
	const char *outside = job_host_path(&agent->rules, inside);
	/* The user's conversations are stored under this name, so the formula must stay. */
	uint64_t name = text_hash(outside) * 31 + text_hash(by_slug ? "slug" : "") +
			text_hash("transcripts");

	*job = job_make(plan->host, "transcripts");
	job->directory = store_path(plan->host, text_format("agent/transcripts-%016" PRIx64, name));
	job_add_rules(job, &agent->rules, KEY_AGENT_TRANSCRIPTS, KEY_AGENT_REINDEX, false);
	derived_add(&job->inputs, "source", outside);
	if (agent->program)
		derived_add(&job->inputs, "agent", agent->program);
	show_files(plan, job, inside, false, setting->origin);
	plan_cover(plan, outside, MOUNT_HIDDEN, setting->origin);
}

int plan_agent(struct plan *plan, const struct settings *settings, struct error *err)
{
	plan->agent->agents = agent_find_all(plan->host, settings);
	if (plan_agent_command(plan, settings, err) < 0)
		return -1;
	list_each (agent, &plan->agent->agents) {
		if (plan_settings(plan, agent, err) < 0 ||
		    plan_login(plan, settings, agent, err) < 0 ||
		    broker_declare(plan, settings, agent, err) < 0)
			return -1;
		plan_transcripts(plan, agent);
	}
	return 0;
}
