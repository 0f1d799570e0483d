/* What fragments such as ssh-agent, gpg-agent and gh share: sockets, public keys and variables. */
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/process.h"
#include "plan/env.h"
#include "plan/resolve.h"
#include "plan/share.h"
#include "plan/system.h"
#include "tools/plan.h"

#define GPG_KEYS_FILE PLAN_OWN_DIR "/gpg-keys"
#define GPG_TRUST_FILE PLAN_OWN_DIR "/gpg-trust"

enum {
	ANSWER_SIZE_MAX = 16 << 20
};

/* Keyrings come in several formats, so the sandbox's gpg builds its own. */
static const char gpg_import[] =
	"[ ! -s " GPG_KEYS_FILE " ] || { gpg --batch --import " GPG_KEYS_FILE
	" && gpg --batch --import-ownertrust " GPG_TRUST_FILE "; }";

/* The helper answers in fields (helper/credentials.h), or fails with the reason as its answer. */
static int ask_helper(const struct plan *plan, const struct setting *setting, const char *verb,
		      strings *fields, struct error *err)
{
	struct buffer answer = { 0 };
	strings argv = { 0 };

	strings_add(&argv, host_libexec(plan->host, "tools"), verb, plan->host->project);
	list_append(&argv, &setting->words);

	int status =
		process_capture(&(struct program){ argv.items }, ANSWER_SIZE_MAX, &answer, err);

	if (status > 0)
		return error_set(err, "%s: %s", setting->origin, answer.data);
	*fields = buffer_fields(&answer);
	return status;
}

/* Whatever it was asked for will fail, but a profile should still start where it is missing. */
static void miss_socket(struct plan *plan, const struct setting *setting, const char *reason)
{
	list_add(&plan->notices,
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

/* Through the socket that signs and decrypts, but gives no key away. */
static int share_gpg_agent(struct plan *plan, const struct setting *setting, struct error *err)
{
	const char *origin = setting->origin;
	const char *directory = text_format("/run/user/%u/gnupg", plan->host->uid);
	struct step step = { .failure = text_format("%s: cannot import your public keys", origin) };
	strings answer = { 0 };

	if (ask_helper(plan, setting, plan->use == DERIVED_PREVIEW ? "gpg-socket" : "gpg", &answer,
		       err) < 0)
		return -1;
	if (!answer.count)
		return error_set(err, "%s: gpgconf names no socket", origin);
	plan_add(plan, (struct mount){ MOUNT_EMPTY, directory, .mode = 0700, .origin = origin });
	plan_add(plan, (struct mount){ MOUNT_READ_ONLY, path_join(directory, "S.gpg-agent"),
				       resolve_path(answer.items[0]).path, .file = true,
				       .origin = origin });
	plan_add_file(plan, GPG_KEYS_FILE, answer.count > 1 ? answer.items[1] : "", origin);
	plan_add_file(plan, GPG_TRUST_FILE, answer.count > 2 ? answer.items[2] : "", origin);
	strings_add(&step.argv, "/bin/sh", "-c", gpg_import);
	list_add(&plan->steps, step);
	return 0;
}

/* A command that fails is a tool that is not logged in, and that says so itself inside. */
static void set_from_command(struct plan *plan, const struct settings *settings,
			     const struct setting *setting)
{
	strings answer = { 0 };

	list_each (variable, &settings->dotenv)
		if (text_equal(variable->name, setting->name))
			return;
	if (plan_getenv(plan, setting->name))
		return;
	if (plan->use == DERIVED_PREVIEW)
		list_add(&answer, "what the command prints");
	else
		ask_helper(plan, setting, "print", &answer, UNREPORTED);
	if (answer.count && **answer.items)
		plan_setenv_secret(plan, setting->name, *answer.items, setting->origin);
}

int plan_credentials(struct plan *plan, const struct settings *settings, struct error *err)
{
	strings unused;

	list_each (setting, &settings->skipped)
		if (setting->key == KEY_SOCKET)
			miss_socket(plan, setting, setting->skipped);
	settings_each (setting, settings, KEY_SOCKET)
		if (share_socket(plan, setting, err) < 0)
			return -1;
	if (settings_flag(settings, KEY_NIX_UNTRUSTED) &&
	    ask_helper(plan, settings_last(settings, KEY_NIX_UNTRUSTED), "nix", &unused, err) < 0)
		return -1;
	if (settings_flag(settings, KEY_GPG_AGENT) &&
	    share_gpg_agent(plan, settings_last(settings, KEY_GPG_AGENT), err) < 0)
		return -1;
	/* Of two for one variable, the later is tried first. */
	for (size_t i = settings->all.count; i-- > 0;)
		if (settings->all.items[i].key == KEY_ENV_COMMAND)
			set_from_command(plan, settings, &settings->all.items[i]);
	return 0;
}
