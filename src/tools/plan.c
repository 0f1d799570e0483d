#include "tools/plan.h"

#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "plan/share.h"
#include "store/store.h"
#include "tools/gpg.h"
#include "tools/toolchains.h"

#define DERIVED "your git and ssh settings"

/* tools/feature.c fills the directory, and chooses which of its versions is mounted. */
static const struct mount derived_rows[] = {
	{ MOUNT_LINK, "/etc/gitconfig", .content = TOOLS_DERIVED_DIR "/gitconfig" },
	{ MOUNT_LINK, "/etc/ssh/ssh_config", .content = TOOLS_DERIVED_DIR "/ssh_config" },
	{ MOUNT_LINK, "/etc/ssh/ssh_known_hosts2", .content = TOOLS_DERIVED_DIR "/known_hosts" },
};

static void add_derived(struct plan *plan)
{
	plan_add(plan,
		 (struct mount){ MOUNT_STATE, TOOLS_DERIVED_DIR, store_path(plan->host, "derived"),
				 .read_only = true, .origin = DERIVED });
	for (size_t i = 0; i < COUNT(derived_rows); i++) {
		struct mount row = derived_rows[i];

		row.origin = DERIVED;
		plan_add(plan, row);
	}
}

static int take_git_settings(struct tools_plan *tools, const struct settings *settings,
			     struct error *err)
{
	settings_each (setting, settings, KEY_GIT_SETTINGS)
		list_append(&tools->git_patterns, &setting->words);
	settings_each (setting, settings, KEY_GIT_CONFIG) {
		if (setting->words.count != 2 || !strchr(*setting->words.items, '.'))
			return error_set(
				err,
				"%s: write git-config = SECTION.NAME VALUE, with a VALUE of several words in quotes",
				setting->origin);
		list_add(&tools->git_additions, *setting);
	}
	return 0;
}

/* Whatever it was asked for will fail, but a profile should still start where it is missing. */
static void miss_socket(struct plan *plan, const struct setting *setting, const char *reason)
{
	list_add(&plan->tools->notices,
		 text_format("%s: no socket is shared: %s", path_name(setting->origin), reason));
}

static int share_socket(struct plan *plan, const struct setting *setting, struct error *err)
{
	/* A URL, as in DOCKER_HOST, was taken for a relative path. */
	const char *relative = path_below(setting->value, plan->host->project);
	const char *path =
		relative && text_after(relative, "unix:/") ? strchr(relative, '/') : setting->value;
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISSOCK(status.st_mode)) {
		miss_socket(plan, setting,
			    text_format("there is none at %s",
					relative && path == setting->value ? relative : path));
		return 0;
	}
	return plan_share(
		plan,
		(struct mount){ MOUNT_READ_ONLY, setting->second, path, .origin = setting->origin },
		true, err);
}

static const struct setting *if_set(const struct settings *settings, enum key_id key)
{
	return settings_flag(settings, key) ? settings_last(settings, key) : NULL;
}

int plan_tools(struct plan *plan, const struct settings *settings, struct error *err)
{
	struct tools_plan *tools = plan->tools;

	tools->ssh_config = settings_text(settings, KEY_SSH_CONFIG, NULL);
	tools->known_hosts = settings_text(settings, KEY_KNOWN_HOSTS, NULL);
	tools->gpg_agent = if_set(settings, KEY_GPG_AGENT);
	tools->nix_untrusted = if_set(settings, KEY_NIX_UNTRUSTED);
	settings_each (setting, settings, KEY_ENV_COMMAND)
		list_add(&tools->printed, *setting);
	settings_each (setting, settings, KEY_NOTICE)
		list_add(&tools->notices, setting->value);
	list_each (setting, &settings->skipped)
		if (setting->key == KEY_SOCKET)
			miss_socket(plan, setting, setting->skipped);
	settings_each (setting, settings, KEY_SOCKET)
		if (share_socket(plan, setting, err) < 0)
			return -1;
	add_derived(plan);
	if (take_git_settings(tools, settings, err) < 0 ||
	    (tools->gpg_agent && plan_gpg_agent(plan, err) < 0))
		return -1;
	return plan_toolchains(plan, settings, err);
}
