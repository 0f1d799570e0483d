#include "ask/plan.h"

#include "ask/protocol.h"
#include "base/path.h"
#include "plan/env.h"
#include "plan/resolve.h"

#define ORIGIN "ask"

/* An administrator's own file stays, so a profile names more than one place where it can. */
static void add_hooks(struct plan *plan, const struct settings *settings)
{
	strings served = { 0 };

	settings_each (setting, settings, KEY_ASK_HOOKS) {
		const char *place = setting->value;
		const char *file =
			path_absolute(host_share(plan->host, "profiles"), setting->second);
		char *directory = path_parent(place);

		if (strings_have(&served, directory))
			continue;
		if (access(place, F_OK) == 0) {
			plan_skip(plan, place, "the host has a file of its own there",
				  setting->origin);
			continue;
		}
		list_add(&served, directory);
		plan_add(plan, (struct mount){ MOUNT_READ_ONLY, place, resolve_path(file).path,
					       .file = true, .origin = setting->origin });
	}
}

int plan_ask(struct plan *plan, const struct settings *settings, struct error *err)
{
	const char *path = plan_getenv(plan, "PATH");

	plan->ask->pastes_path = plan->runs_profile &&
				 text_equal(settings_text(settings, KEY_ASK_PASTE, NULL), "path");
	plan_add(plan, (struct mount){ MOUNT_READ_ONLY, ASK_INSIDE_BIN "/dev-sandbox",
				       resolve_path(host_libexec(plan->host, "inside")).path,
				       .file = true, .origin = ORIGIN });
	if (path)
		plan_setenv_secret(plan, "PATH", text_format(ASK_INSIDE_BIN ":%s", path), ORIGIN);
	if (!plan_getenv(plan, "BROWSER"))
		plan_setenv(plan, "BROWSER", ASK_INSIDE_BIN "/xdg-open", ORIGIN);
	add_hooks(plan, settings);
	return 0;
}
