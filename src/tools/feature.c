/* The user's git and ssh settings and keys, made ready for one start. */
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "plan/env.h"
#include "plan/feature.h"
#include "run/launch.h"
#include "tools/credentials.h"
#include "tools/git.h"
#include "tools/home.h"
#include "tools/plan.h"
#include "tools/ssh.h"

#define DERIVED_FORMAT "1"
#define TOLD_UNSIGNED "told-unsigned"

/* Git cannot read what is hidden, and must not commit what is private. */
static char *ignore_patterns(const struct plan *plan)
{
	struct buffer patterns = { 0 };

	list_each (mount, &plan->mounts) {
		const char *path = path_below(mount->target, plan->host->project);

		if ((mount->kind != MOUNT_HIDDEN && mount->kind != MOUNT_STATE) || !path ||
		    !*path || strstr(mount->target, "/.git/"))
			continue;
		buffer_add(&patterns, "\n/", 2);
		for (; *path; path++)
			buffer_format(&patterns, strchr("\\*?[ ", *path) ? "\\%c" : "%c",
				      *path == '\n' ? '?' : *path);
	}
	return buffer_take(&patterns);
}

static char *derived_name(const struct plan *plan, const char *ignored)
{
	const struct tools_plan *tools = plan->tools;
	struct buffer description = { 0 };

	buffer_format(&description, "%s\n%s\n%s\n", tools->known_hosts ? tools->known_hosts : "",
		      tools->ssh_config ? tools->ssh_config : "", ignored);
	derived_describe(plan, &description);
	home_describe(plan, &description);
	tools_describe_git(plan, &description);

	auto_free char *text = buffer_take(&description);

	return text_format("derived/" DERIVED_FORMAT "-%016" PRIx64, text_hash(text));
}

/* Returns the format in which the user signs, or NULL. */
static const char *derive(const struct plan *plan, int dir_fd, const char *ignored,
			  struct error *err)
{
	auto_close int turn_fd = file_lock_directory(dir_fd, ".");
	struct deriving derived = { plan, dir_fd };

	if (turn_fd < 0) {
		error_errno(err, "cannot lock the copy of your git and ssh settings");
		return NULL;
	}

	const char *format = tools_derive_git(&derived, ignored);

	tools_derive_ssh(&derived);
	return derived_finish(&derived, format, err) < 0 ? NULL : format;
}

static bool can_sign(const struct plan *plan, const char *format)
{
	const char *socket = plan_getenv(plan, "SSH_AUTH_SOCK");
	const struct mount *row = socket ? mount_find(&plan->mounts, socket) : NULL;

	return text_equal(format, "ssh") ? row && row->shows
					 : text_equal(format, "openpgp") && plan->tools->gpg_agent;
}

/* As `git -c` would, since the repository's own settings outrank the derived ones. */
static void stop_signing(struct launch *launch, const char *format)
{
	if (!plan_getenv(launch->plan, "GIT_CONFIG_PARAMETERS"))
		plan_setenv(
			launch->plan, "GIT_CONFIG_PARAMETERS",
			"'commit.gpgsign=false' 'tag.gpgsign=false' 'tag.forcesignannotated=false'",
			"no key to sign with");
	if (mknodat(launch->store.dir_fd, TOLD_UNSIGNED, S_IFREG | 0600, 0) == 0)
		say("commits made in the sandbox are not signed, since your key is outside%s",
		    text_equal(format, "ssh")	    ? "; --with ssh-agent signs them"
		    : text_equal(format, "openpgp") ? "; --with gpg-agent signs them"
						    : "");
}

static int enter(struct launch *launch, struct error *err)
{
	struct plan *plan = launch->plan;
	auto_free char *ignored = ignore_patterns(plan), *name = derived_name(plan, ignored);
	auto_close int dir_fd = store_directory(&launch->store, name, err);

	if (dir_fd < 0 || tools_prepare_keys(plan, err) < 0)
		return -1;

	auto_free char *summary = derived_check(dir_fd);
	const char *format = summary ? summary : derive(plan, dir_fd, ignored, err);

	if (!format)
		return -1;
	list_each (mount, &plan->mounts) {
		if (mount->kind == MOUNT_STATE && text_equal(mount->target, TOOLS_DERIVED_DIR))
			mount->source = path_join(launch->store.path, name);
		if (mount->kind == MOUNT_EMPTY && text_equal(mount->target, plan->host->home))
			home_seed(mount, dir_fd);
	}
	if (*format && !can_sign(plan, format))
		stop_signing(launch, format);
	list_each (notice, &plan->tools->notices)
		say("%s", *notice);
	return 0;
}

const struct feature tools_feature = {
	.plan_size = sizeof(struct tools_plan),
	.plan_early = plan_tools,
	.enter = enter,
};
