#include "cli/shared/launch.h"

#include "base/file.h"
#include "base/path.h"
#include "run/run.h"

#define TOLD_WIDER "told-wider"

/* Said once for each project, since more is writable than the user may think. */
static void tell_if_wider(const struct invocation *invocation)
{
	const struct host *host = &invocation->host;
	struct error ignored;
	struct store store;

	if (settings_last(&invocation->options, KEY_PROJECT) ||
	    text_equal(host->cwd, host->project) || store_open(host, &store, &ignored) < 0)
		return;
	if (mknodat(store.dir_fd, TOLD_WIDER, S_IFREG | 0600, 0) == 0)
		say("the project is the whole work tree, %s; --project . narrows it",
		    host->project);
	store_close(&store);
}

int launch(struct invocation *invocation, struct error *err)
{
	static struct plan plan;

	if (invocation_plan(invocation, &plan, err) < 0)
		return -1;
	tell_if_wider(invocation);
	return run_sandbox(&plan, err);
}
