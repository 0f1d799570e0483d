#include "agent/arguments.h"

#include <string.h>

#include "agent/notes.h"
#include "base/path.h"
#include "copy/plan.h"
#include "plan/cover.h"
#include "plan/resolve.h"
#include "plan/share.h"

/* The values of FLAG, or of FLAG+ for one that takes several: -o X, -oX, --out X or --out=X. */
static strings find_values(const char *const *arguments, const char *flag, bool several)
{
	strings values = { 0 };
	bool awaited = false;

	for (; *arguments && strcmp(*arguments, "--") != 0; arguments++) {
		const char *rest = text_after(*arguments, flag);

		if (rest && *rest && (*rest == '=' || flag[1] != '-'))
			list_add(&values, rest + (*rest == '='));
		else if (awaited && **arguments != '-')
			list_add(&values, *arguments);
		awaited = rest ? !*rest : awaited && several && **arguments != '-';
	}
	return values;
}

/*
 * People give --add-dir by habit, and do not mean all that --rw does. The guard covers only the
 * project, so another repository's settings and hooks are kept read-only.
 */
static int share_writable(struct plan *plan, const struct settings *settings, const char *flag,
			  const char *path, const char *real, struct error *err)
{
	const char *git = path_join(real, ".git");

	settings_each (own, settings, KEY_RW)
		if (!own->second && path_below(real, resolve_path(own->value).path))
			return 0;
	if (path_below(plan->host->home, real))
		return error_set(
			err,
			"%s %s would make your whole home writable, keys included; name the "
			"directories that the agent needs, or add the sandbox's option --rw",
			flag, path);
	if (access(git, F_OK) == 0)
		plan_cover(plan, git, MOUNT_READ_ONLY, flag);
	list_add(
		&plan->agent->hints,
		text_format(
			"%s makes %s writable, where the guard and undo do not reach%s", flag, real,
			access(git, F_OK) == 0
				? "; its .git is read-only unless the sandbox's option --rw names it too"
				: ""));
	return plan_share(plan, (struct mount){ MOUNT_WRITABLE, .source = path, .origin = flag },
			  true, err);
}

static int share_path(struct plan *plan, const struct settings *settings, enum key_id key,
		      const char *flag, const char *value, struct error *err)
{
	const char *path = host_typed_path(plan->host, value), *project = plan->host->project;

	if (path_below(path, "/dev") || path_below(path, "/proc"))
		return 0;

	struct resolved resolved = resolve_path(path);

	if (path_below(path, project)) {
		if (!path_below(resolved.path, project))
			list_add(
				&plan->notices,
				text_format(
					"%s %s is not shared: a sandbox could have made that link; "
					"give the path that it leads to",
					flag, value));
		else if (key == KEY_AGENT_CREATES && plan->copy->enabled)
			list_add(&plan->notices,
				 text_format(
					 "%s %s is written in the copy; to get it at once, give a "
					 "path outside the project",
					 flag, value));
		return 0;
	}
	if (!resolved.failure && key != KEY_AGENT_READS && !resolved.file)
		return share_writable(plan, settings, flag, path, resolved.path, err);
	if (!resolved.failure)
		return plan_share(
			plan,
			(struct mount){ key == KEY_AGENT_READS ? MOUNT_READ_ONLY : MOUNT_WRITABLE,
					.source = path, .origin = flag },
			true, err);
	/* The agent reports a missing file, and the word may be no path at all. */
	if (key != KEY_AGENT_CREATES || access(path_parent(resolved.path), W_OK) < 0)
		return 0;
	list_each (link, &resolved.links) {
		list_add(&plan->links,
			 (struct followed_link){ link->target, resolved.path, flag, true });
		link->origin = flag;
		plan_add(plan, *link);
	}
	plan_add(plan, (struct mount){ MOUNT_WRITABLE, resolved.path, resolved.path, .file = true,
				       .origin = flag });
	list_add(&plan->agent->outputs, resolved.path);
	return 0;
}

/* Whether a rule has this flag in the place of its FILE, since its value is more settings. */
static bool gives_settings(const struct agent *agent, const char *flag)
{
	list_each (rule, &agent->rules.all)
		if (rule->key >= KEY_AGENT_HOOK &&
		    text_equal(rule->words.count ? *rule->words.items : NULL, flag))
			return true;
	return false;
}

static int share_flag(struct plan *plan, const struct settings *settings, enum key_id key,
		      const char *flag, const strings *values, struct error *err)
{
	list_each (value, values) {
		/* Some flags take a list with commas. */
		strings paths = text_split(
			*value, access(*value, F_OK) == 0 || key == KEY_AGENT_CREATES ? "" : ",");

		list_each (path, &paths)
			if (share_path(plan, settings, key, flag, *path, err) < 0)
				return -1;
	}
	return 0;
}

int plan_agent_arguments(struct plan *plan, const struct settings *settings, struct agent *agent,
			 const char *const *arguments, struct error *err)
{
	struct derived_job job = job_make(plan->host, "arguments");

	for (enum key_id key = KEY_AGENT_READS; key <= KEY_AGENT_CREATES; key++) {
		strings words = settings_words(&agent->rules, key);

		list_each (word, &words) {
			const char *flag = text_slice(*word, strcspn(*word, "+"));
			strings values = find_values(arguments, flag, text_ends_with(*word, "+"));

			if (share_flag(plan, settings, key, flag, &values, err) < 0)
				return -1;
			list_each (value, &values) {
				if (key == KEY_AGENT_WRITES || gives_settings(agent, flag))
					strings_add(&plan->agent->lasting, flag, *value);
				if (gives_settings(agent, flag))
					derived_add(&job.inputs, flag,
						    **value == '{'
							    ? *value
							    : host_typed_path(plan->host, *value));
			}
		}
	}
	if (!job.inputs.count)
		return 0;
	/* These differ from launch to launch, so nothing is kept. */
	job.directory = "/nonexistent";
	job_add_rules(&job, &agent->rules, KEY_AGENT_HOOK, KEY_AGENT_LOGGED_IN, true);
	return notes_apply(plan, agent, &job, DERIVED_PREVIEW, err);
}
