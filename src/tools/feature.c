#include <inttypes.h>
#include <sys/stat.h>

#include "plan/feature.h"
#include "run/launch.h"
#include "tools/plan.h"

/* They come early, so that the user's own mounts outrank them. */
static const char *const links[][2] = {
	{ "/etc/gitconfig", TOOLS_DERIVED_DIR "/gitconfig" },
	{ "/etc/ssh/ssh_config", TOOLS_DERIVED_DIR "/ssh_config" },
	{ "/etc/ssh/ssh_known_hosts2", TOOLS_DERIVED_DIR "/known_hosts" },
};

struct derived_job tools_job(const struct host *host, const char *verb, const char *name)
{
	struct derived_job job = { store_path(host, text_format("derived/%s", name)) };

	strings_add(&job.argv, host_libexec(host, "tools"), verb);
	return job;
}

char *tools_derived_name(const char *path)
{
	return text_format("%016" PRIx64, text_hash(path));
}

static int plan_early(struct plan *plan, const struct settings *settings, struct error *err)
{
	for (size_t i = 0; i < COUNT(links); i++)
		plan_add(plan, (struct mount){ MOUNT_LINK, links[i][0], .content = links[i][1],
					       .origin = "your git and ssh settings" });
	settings_each (setting, settings, KEY_NOTICE)
		list_add(&plan->notices, setting->value);
	if (plan_credentials(plan, settings, err) < 0)
		return -1;
	return plan_toolchains(plan, settings, err);
}

static int plan_last(struct plan *plan, const struct settings *settings, struct error *err)
{
	/* Only `explain` and `doctor` print those, and it takes a system call for each. */
	if (plan->use == DERIVED_PREVIEW)
		list_unshared_path(plan);
	if (plan_tracked(plan, settings, err) < 0 || plan_dev_shell(plan, settings, err) < 0)
		return -1;
	return plan_user_settings(plan, settings, err);
}

static int enter(struct launch *launch, struct error *err)
{
	list_each (text, &launch->plan->tools->said_once) {
		auto_free char *mark = text_format("told-%016" PRIx64, text_hash(*text));

		if (mknodat(launch->store.dir_fd, mark, S_IFREG | 0600, 0) == 0)
			say("%s", *text);
	}
	return 0;
}

const struct feature tools_feature = {
	.plan_size = sizeof(struct tools_plan),
	.plan_early = plan_early,
	.plan_last = plan_last,
	.enter = enter,
};
