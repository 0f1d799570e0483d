#include "cli/choose.h"

#include "config/layers.h"

/* A project that was renamed or removed can still have sandboxes, under the path that it had. */
static int find_project(struct invocation *invocation, struct error *err)
{
	const char *named = settings_text(&invocation->options, KEY_PROJECT, NULL);

	if (invocation_project(invocation, err) == 0)
		return 0;
	if (!named || access(named, F_OK) == 0 || !store_exists(&invocation->host, named))
		return -1;
	invocation->host.project = named;
	return 0;
}

int choose_running(struct invocation *invocation, bool everywhere, running_list *chosen,
		   struct error *err)
{
	const char *profile = settings_text(&invocation->options, KEY_PROFILE, NULL);

	if (find_project(invocation, err) < 0 && !everywhere)
		return -1;

	running_list all = running_find(&invocation->host, everywhere);
	auto_free char *name = profile ? layers_profile_name(profile) : NULL;

	*chosen = (running_list){ 0 };
	list_each (running, &all)
		if (!name || text_equal(running->profile, name))
			list_add(chosen, *running);
	return 0;
}

const struct running *choose_one(const running_list *candidates, struct error *err)
{
	const struct running *one = NULL;

	list_each (running, candidates) {
		if (text_equal(running->kind, RUNNING_ENDING))
			continue;
		if (one && !text_equal(one->profile, running->profile)) {
			error_set(
				err,
				"several sandboxes run here; choose with --profile %s or --profile %s",
				one->profile, running->profile);
			return NULL;
		}
		if (!one || !text_equal(one->kind, RUNNING_UP))
			one = running;
	}
	if (!one)
		error_set(
			err,
			"no such sandbox runs in this project; 'dev-sandbox up' starts one, and 'dev-sandbox ls' lists them");
	return one;
}
