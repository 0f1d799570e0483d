#include "plan/plan.h"

#include "plan/command.h"
#include "plan/cover.h"
#include "plan/env.h"
#include "plan/packages.h"
#include "plan/paths.h"
#include "plan/settle.h"
#include "plan/share.h"
#include "plan/system.h"
#include "plan/tools.h"
#include "plan/web.h"

/* Each part adds to the plan, and a later one outranks an earlier one. */
static int (*const parts[])(struct plan *, const struct settings *, struct error *) = {
	/* clang-format off */
	plan_system,
	plan_env,
	plan_net,
	plan_web,
	plan_tools,
	plan_agent,
	plan_project,
	plan_copy,
	plan_paths,
	plan_packages,
	plan_guard,
	plan_limits,
	plan_setup,
	plan_env_settle,
	/* clang-format on */
};

int plan_make(const struct host *host, const struct settings *settings,
	      const struct request *request, struct plan *plan, struct error *err)
{
	*plan = (struct plan){
		.host = host,
		.profile = settings->profile,
		.nested = settings_flag(settings, KEY_NESTED),
	};
	plan_command(plan, settings, request);
	for (size_t i = 0; i < COUNT(parts); i++)
		if (parts[i](plan, settings, err) < 0)
			return -1;
	plan_protect_own_files(plan, settings);
	if (plan_check_links(plan, err) < 0)
		return -1;
	return plan_settle(plan, err);
}

void plan_add(struct plan *plan, struct mount mount)
{
	if (!mount.shows && mount.kind != MOUNT_STATE)
		mount.shows = mount.source;
	mount.order = plan->rows_added++;
	list_add(&plan->mounts, mount);
}

void plan_add_file(struct plan *plan, const char *target, const char *content, const char *origin)
{
	plan_add(plan, (struct mount){ MOUNT_FILE, target, .content = content, .origin = origin });
}

void plan_skip(struct plan *plan, const char *path, const char *reason, const char *origin)
{
	list_add(&plan->skipped, (struct skip){ path, reason, origin });
}
