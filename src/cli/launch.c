#include "cli/launch.h"

#include <sys/file.h>

#include "agent/feature.h"
#include "base/file.h"
#include "plan/env.h"
#include "run/join.h"
#include "run/launch.h"
#include "run/run.h"

#define TOLD_WIDER "told-wider"

/* Said once for each project, since more is writable than the user may think. */
static void tell_if_wider(const struct invocation *invocation)
{
	const struct host *host = &invocation->host;
	struct store store;

	if (text_equal(host->cwd, host->project) || store_open(host, &store, UNREPORTED) < 0)
		return;
	if (mknodat(store.dir_fd, TOLD_WIDER, S_IFREG | 0600, 0) == 0)
		say("the project is the whole work tree, %s; --project . narrows it",
		    host->project);
	store_close(&store);
}

const struct running *launch_find_up(const struct plan *plan, bool same_plan)
{
	running_list all = running_find(plan->host, false);

	list_each (running, &all)
		if (text_equal(running->kind, RUNNING_UP) &&
		    text_equal(running->profile, plan->profile) &&
		    (!same_plan || running->fingerprint == plan->fingerprint))
			return running;
	return NULL;
}

int launch_plan(struct invocation *invocation, struct plan *plan, struct error *err)
{
	if (invocation_plan(invocation, plan, err) < 0)
		return -1;
	if (!settings_last(&invocation->options, KEY_PROJECT))
		tell_if_wider(invocation);
	for (size_t i = 0; i < FEATURE_COUNT; i++) {
		int amended = features[i]->amend
				      ? features[i]->amend(plan, &invocation->options, err)
				      : 0;

		if (amended < 0 || (amended && invocation_plan(invocation, plan, err) < 0))
			return -1;
	}
	list_each (notice, &plan->notices)
		say("%s", *notice);
	return 0;
}

static int run_or_join(struct plan *plan, struct background *background, struct error *err)
{
	const struct running *up = launch_find_up(plan, true);

	if (!up)
		return run_sandbox(plan, background, err);

	struct command command = { plan->argv, plan_environment(plan), plan->directory,
				   .streams.interactive = plan->interactive };

	agent_share_transcripts(plan);

	int status = join_sandbox(up, &command, background, err);

	agent_share_transcripts(plan);
	return status;
}

static int enter_and_leave(struct plan *plan, struct background *background, struct error *err)
{
	struct launch launch = { plan, .last = true, .last_output = "" };
	size_t entered = 0;

	if (store_open(plan->host, &launch.store, err) < 0)
		return -1;
	while (entered < FEATURE_COUNT &&
	       (!features[entered]->enter || features[entered]->enter(&launch, err) == 0))
		entered++;
	flock(launch.store.lock_fd, LOCK_UN);
	list_append(&launch.steps, &plan->steps);
	plan->steps = launch.steps;
	launch.status = entered < FEATURE_COUNT ? -1 : run_or_join(plan, background, err);
	launch.ran = launch.status >= 0;
	while (entered--) {
		struct error failure;

		if (features[entered]->leave && features[entered]->leave(&launch, &failure) < 0)
			say("%s", failure.text);
	}
	if (launch.last_line)
		say("%s", launch.last_line);
	return launch.status;
}

int launch(struct invocation *invocation, struct error *err)
{
	static struct plan plan;

	if (launch_plan(invocation, &plan, err) < 0)
		return -1;
	if (settings_flag(&invocation->settings, KEY_DETACH))
		return background_run(&plan, BACKGROUND_WITH_CONSOLE, enter_and_leave, err);
	return enter_and_leave(&plan, NULL, err);
}
