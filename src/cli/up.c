/* dev-sandbox up */
#include "cli/launch.h"
#include "run/launch.h"
#include "store/running.h"

static bool is_up_otherwise(const struct plan *plan)
{
	running_list all = running_find(plan->host, false);
	bool found = false;

	list_each (running, &all)
		found |= text_equal(running->kind, RUNNING_UP) &&
			 text_equal(running->profile, plan->profile) &&
			 running->fingerprint != plan->fingerprint;
	running_free(&all);
	return found;
}

int up_command(struct invocation *invocation, struct error *err)
{
	struct request *request = &invocation->request;
	static struct plan plan;

	if (invocation_flags(invocation, "", err) < 0)
		return -1;
	if (request->arguments.count > 1 || request->command.count)
		return invocation_misuse(invocation, err);
	if (request->arguments.count)
		invocation->profile = *request->arguments.items;
	*request = (struct request){ 0 };
	if (invocation_plan(invocation, &plan, err) < 0 || launch_amend(invocation, &plan, err) < 0)
		return -1;
	if (is_up_otherwise(&plan))
		return error_set(
			err,
			"'%s' is up already with other settings; end it with 'dev-sandbox stop --profile %s'",
			plan.profile, plan.profile);
	plan.argv = (strings){ 0 };
	plan.interactive = false;
	return launch_run(&plan, LAUNCH_UP, NULL, err);
}
