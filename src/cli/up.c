/* dev-sandbox up */
#include "cli/launch.h"
#include "run/run.h"

static int start_once(struct plan *plan, struct background *background, struct error *err)
{
	background->turn_fd = running_take_turn(plan->host, plan->profile, err);
	if (background->turn_fd < 0)
		return -1;
	if (launch_find_up(plan, true))
		return 0;
	if (launch_find_up(plan, false))
		return error_set(
			err,
			"'%s' is up already with other settings; end it with 'dev-sandbox stop --profile %s'",
			plan->profile, plan->profile);
	return run_sandbox(plan, background, err);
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
	if (launch_plan(invocation, &plan, err) < 0)
		return -1;
	plan.argv = (strings){ 0 };
	plan.interactive = false;
	return background_run(&plan, BACKGROUND_PLAIN, start_once, err);
}
