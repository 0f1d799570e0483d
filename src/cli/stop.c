/* dev-sandbox stop */
#include "run/stop.h"

#include "cli/choose.h"

int stop_command(struct invocation *invocation, struct error *err)
{
	int all = invocation_flags(invocation, "--all", err);
	running_list chosen;

	if (all < 0)
		return -1;
	if (invocation->request.arguments.count || invocation->request.command.count)
		return invocation_misuse(invocation, err);
	if (choose_running(invocation, all, &chosen, err) < 0)
		return -1;
	if (!chosen.count)
		say("nothing is running%s", all ? "" : " in this project");
	return stop_sandboxes(&chosen, err);
}
