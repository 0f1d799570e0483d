/*
 * The settings of git, ssh and package managers, without their tokens. This file tells the helper
 * what the plan asks for, and adds what its notes ask for in turn; helper/jobs.h lists those.
 */
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "plan/env.h"
#include "secrets/secret.h"
#include "tools/plan.h"
#include "tools/url.h"

#define ORIGIN "your settings"

enum {
	SEED_SIZE_MAX = 64 << 20
};

static void add_words(strings *inputs, const struct settings *settings, enum key_id key)
{
	settings_each (setting, settings, key)
		list_each (word, &setting->words)
			derived_add(inputs, keys[key].name, *word);
}

/* The row of the sandbox's own home, unless another one decides what is at `path`. */
static struct mount *find_home(const struct plan *plan, const char *path)
{
	const struct mount *row = mount_find(&plan->mounts, path);
	bool own = row && (row->kind == MOUNT_STATE || row->kind == MOUNT_EMPTY);

	return own && text_equal(row->target, plan->host->home)
		       ? &plan->mounts.items[row - plan->mounts.items]
		       : NULL;
}

static void describe_home(const struct plan *plan, const struct settings *settings, strings *inputs)
{
	static const char *const own[] = { HOME_GITCONFIG, HOME_KNOWN_HOSTS, HOME_DIRENV_ALLOW };
	const struct mount *home = find_home(plan, plan->host->home);

	if (home)
		derived_add(inputs, "home", home->source ? home->source : "");
	for (size_t i = 0; i < COUNT(own); i++)
		if (!find_home(plan, path_join(plan->host->home, own[i])))
			derived_add(inputs, "replaced", own[i]);
	settings_each (file, settings, KEY_SETTINGS_FILE) {
		const char *target = file->second ? file->second : file->value;

		if (!find_home(plan, target))
			continue;
		derived_add(inputs, "settings-from", file->value);
		derived_add(inputs, "settings-to", path_below(target, plan->host->home));
	}
}

static void describe_mounts(const struct plan *plan, strings *inputs)
{
	list_each (mount, &plan->mounts) {
		if (mount->shows && mount_is_writable(mount))
			derived_add(inputs, "writable", mount->shows);
		if (mount->kind == MOUNT_STATE && !mount->shows && !mount->read_only &&
		    path_below(mount->target, plan->host->project))
			derived_add(inputs, "private", mount->target);
	}
	list_each (cover, &plan->covers)
		if (cover->kind == MOUNT_HIDDEN)
			derived_add(inputs, "hidden", cover->path);
}

static int describe(const struct plan *plan, const struct settings *settings, strings *inputs,
		    struct error *err)
{
	static const char *const variables[] = { "GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL",
						 "XDG_CONFIG_HOME", "XDG_DATA_HOME" };

	settings_each (setting, settings, KEY_GIT_CONFIG)
		if (setting->words.count != 2 || !strchr(*setting->words.items, '.'))
			return error_set(
				err,
				"%s: write git-config = SECTION.NAME VALUE, with a VALUE of several words in quotes",
				setting->origin);
	derived_add(inputs, "HOME", plan->host->home);
	for (size_t i = 0; i < COUNT(variables); i++)
		if (getenv(variables[i]))
			derived_add(inputs, variables[i], getenv(variables[i]));
	add_words(inputs, settings, KEY_GIT_CONFIG);
	add_words(inputs, settings, KEY_GIT_SETTINGS);
	add_words(inputs, settings, KEY_SECRET_NAMES);
	add_words(inputs, settings, KEY_HOST_SETTINGS);
	add_words(inputs, settings, KEY_ABOVE);
	derived_add(inputs, "ssh-config", settings_text(settings, KEY_SSH_CONFIG, ""));
	derived_add(inputs, "known-hosts", settings_text(settings, KEY_KNOWN_HOSTS, ""));
	if (secrets_are_brokered(plan))
		derived_add(inputs, "brokered", "yes");
	if (settings_flag(settings, KEY_NO_GUARD))
		derived_add(inputs, "unguarded", "yes");
	list_each (directory, &plan->tools->program_directories)
		derived_add(inputs, "programs", *directory);
	list_each (versions, &plan->tools->versions) {
		derived_add(inputs, "versions-from", versions->value);
		derived_add(inputs, "versions-to", versions->second);
	}
	list_each (file, &plan->tools->filtered) {
		derived_add(inputs, "filtered-from", file->value);
		derived_add(inputs, "filtered-to", file->second);
	}
	describe_home(plan, settings, inputs);
	describe_mounts(plan, inputs);
	return 0;
}

static bool can_sign(const struct plan *plan, const struct settings *settings, const char *format)
{
	const char *socket = plan_getenv(plan, "SSH_AUTH_SOCK");
	const struct mount *row = socket ? mount_find(&plan->mounts, socket) : NULL;

	return text_equal(format, "ssh")
		       ? row && row->shows
		       : text_equal(format, "openpgp") && settings_flag(settings, KEY_GPG_AGENT);
}

/* As `git -c` would, since the repository's own settings outrank the derived ones. */
static void stop_signing(struct plan *plan, const char *format)
{
	if (!plan_getenv(plan, "GIT_CONFIG_PARAMETERS"))
		plan_setenv(
			plan, "GIT_CONFIG_PARAMETERS",
			"'commit.gpgsign=false' 'tag.gpgsign=false' 'tag.forcesignannotated=false'",
			"no key to sign with");
	list_add(&plan->tools->said_once,
		 text_format(
			 "commits made in the sandbox are not signed, since your key is outside%s",
			 text_equal(format, "ssh")	 ? "; --with ssh-agent signs them"
			 : text_equal(format, "openpgp") ? "; --with gpg-agent signs them"
							 : ""));
}

/* A home that is in memory starts out with the file that the helper made for `path` in it. */
static void seed_home(struct plan *plan, const char *files, const char *path)
{
	struct mount *home = find_home(plan, plan->host->home), *seed = must(malloc(sizeof *seed));
	const char *text =
		file_read_text(AT_FDCWD, path_join(files, tools_derived_name(path)), SEED_SIZE_MAX);

	*seed = (struct mount){ MOUNT_FILE, path, .content = text ? text : "", .seed = home->seed };
	home->seed = seed;
}

static bool covers_host_file(const struct plan *plan, const char *path)
{
	const struct mount *row = mount_find(&plan->mounts, path);

	return row && row->kept;
}

static void take_notes(struct plan *plan, const strings *notes, const char *files)
{
	const char *origin = ORIGIN, *real = "", *file = NULL;

	list_each (note, notes) {
		const char *value = strchr(*note, '=') + 1;

		if (text_after(*note, "origin="))
			origin = value;
		else if (text_after(*note, "file="))
			file = *value ? value : NULL;
		else if (text_after(*note, "once="))
			list_add(&plan->tools->said_once, value);
		else if (text_after(*note, "real="))
			real = value;
		else if (text_after(*note, "path=") || text_after(*note, "hooks="))
			follow_add(plan, (struct follow){ FOLLOW_PATH, value, file, origin,
							  **note == 'h' });
		else if (text_after(*note, "command="))
			follow_add(plan, (struct follow){ FOLLOW_COMMAND, value, file, origin });
		else if (text_after(*note, "program=") &&
			 !(follow_is_inside(plan, value) && follow_is_inside(plan, real)))
			follow_add(plan, (struct follow){ FOLLOW_PROGRAM, value, file, origin });
		else if (text_after(*note, "missed="))
			follow_miss(plan, real, value, origin);
		else if (text_after(*note, "seed="))
			seed_home(plan, files, value);
		else if (text_after(*note, "mount=") && !(real[0] && follow_is_inside(plan, real)))
			plan_add(plan, (struct mount){ MOUNT_STATE, value,
						       path_join(files, tools_derived_name(value)),
						       .file = true, .read_only = true,
						       .kept = covers_host_file(plan, value),
						       .origin = origin });
	}
}

/* A token that the broker cannot take stays a placeholder, and so its registry refuses. */
static void add_token(struct plan *plan, struct secret secret, const char *host)
{
	struct error err;

	secret.placeholder = secret_placeholder("", secret.name);
	strings_add(&secret.hosts, host);
	if (secret.value && *secret.value && secrets_add(plan, &secret, &err) < 0)
		follow_miss(plan, secret.name, text_copy(err.text), secret.origin);
}

static void take_tokens(struct plan *plan, const strings *notes)
{
	struct secret secret = { 0 };
	const char *host = "";

	list_each (note, notes) {
		const char *value = strchr(*note, '=') + 1;

		if (text_after(*note, "origin="))
			secret.origin = value;
		else if (text_after(*note, "token-host="))
			host = value;
		else if (text_after(*note, "token-value="))
			secret.value = value;
		else if (text_after(*note, "token-variable="))
			secret.value = getenv(value) ? getenv(value) : plan_getenv(plan, value);
		else if (text_after(*note, "authorities="))
			secrets_add_authorities(plan, value);
		if (text_after(*note, "token=")) {
			secret.name = value;
			add_token(plan, secret, host);
		}
	}
}

/* Variables such as PIP_INDEX_URL. One that the profile has passed whole stays whole. */
static void pass_urls(struct plan *plan, const struct settings *settings)
{
	strings names = settings_words(settings, KEY_URL_VARIABLES);

	list_each (name, &names)
		if (getenv(*name) && !plan_getenv(plan, *name))
			plan_setenv_secret(plan, *name,
					   url_without_secrets(getenv(*name), NULL, NULL), ORIGIN);
}

int plan_user_settings(struct plan *plan, const struct settings *settings, struct error *err)
{
	struct derived_job job = tools_job(plan->host, "settings", "2-");
	strings notes;

	if (describe(plan, settings, &job.inputs, err) < 0)
		return -1;
	/* Sandboxes with other inputs may be running, and keep theirs. */
	job.directory = text_format("%s%016" PRIx64, job.directory, derived_key(&job));
	if (derived_update(plan->host, &job, plan->use, &notes, err) < 0)
		return -1;

	const char *files = path_join(job.directory, DERIVED_FILES),
		   *format = derived_find(&notes, "signs");

	plan_add(plan, (struct mount){ MOUNT_STATE, TOOLS_DERIVED_DIR, files, .read_only = true,
				       .origin = ORIGIN });
	/* A hook that names one must not bring the whole file in. */
	settings_each (file, settings, KEY_SETTINGS_FILE)
		follow_skip(plan, file->value);
	take_notes(plan, &notes, files);
	take_tokens(plan, &notes);
	if (format && !can_sign(plan, settings, format))
		stop_signing(plan, format);
	pass_urls(plan, settings);
	return 0;
}
