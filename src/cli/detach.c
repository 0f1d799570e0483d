/* dev-sandbox --detach, which the launcher passes on so that it need not link the console. */
#include <sys/prctl.h>

#include "cli/launch.h"
#include "run/background.h"

int detach_command(struct invocation *invocation, struct error *err)
{
	static struct plan plan;

	prctl(PR_SET_NAME, "dev-sandbox");
	if (invocation_plan(invocation, &plan, err) < 0 || launch_amend(invocation, &plan, err) < 0)
		return -1;
	return background_run(&plan, err);
}
