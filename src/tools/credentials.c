#include "tools/credentials.h"

#include <string.h>

#include "plan/env.h"
#include "tools/gpg.h"
#include "tools/host_command.h"
#include "tools/plan.h"

static void fill(struct plan *plan, const char *target, const char *content)
{
	list_each (mount, &plan->mounts)
		if (mount->kind == MOUNT_FILE && text_equal(mount->target, target))
			mount->content = content;
}

/* Only the user's own: the rest of a keyring is an address book. */
static int export_gpg_keys(struct plan *plan, struct error *err)
{
	const struct host *host = plan->host;
	/* This comes first, since it makes gpg's directory if there is none. */
	auto_free char *listing =
		tools_ask(host, (const char *[]){ "gpg", "--with-colons", "-K", NULL }, NULL, err);
	auto_free char *started =
		listing ? tools_ask(host,
				    (const char *[]){ "gpgconf", "--launch", "gpg-agent", NULL },
				    NULL, err)
			: NULL;
	strings export = text_split("gpg --export --armor --export-options export-minimal", " ");
	struct buffer trust = { 0 };
	bool primary = false;

	if (!started)
		return -1;
	for (char *rest = listing, *line; (line = strsep(&rest, "\n"));) {
		if (primary && text_after(line, "fpr:")) {
			const char *fingerprint = text_split(line, ":").items[1];

			list_add(&export, fingerprint);
			buffer_format(&trust, "%s:6:\n", fingerprint);
		}
		primary = text_after(line, "sec:");
	}
	if (!trust.length)
		return 0;

	const char *exported = tools_ask(host, export.items, NULL, err);

	if (!exported)
		return -1;
	fill(plan, GPG_KEYS_FILE, text_format("%s\n", exported));
	fill(plan, GPG_TRUST_FILE, buffer_take(&trust));
	return 0;
}

static bool nix_trusts(const struct host *host, const char *configuration, const char *groups)
{
	const char *line = strstr(configuration, "\ntrusted-users =");

	if (!line || !host->uid)
		return true;

	auto_free char *value = text_slice(line, 1 + strcspn(line + 1, "\n"));
	strings trusted = text_split(strchr(value, '=') + 1, " "), own = text_split(groups, " ");

	list_each (name, &trusted)
		if (text_equal(*name, "*") || text_equal(*name, host->user) ||
		    (**name == '@' && strings_have(&own, *name + 1)))
			return true;
	return false;
}

/* Nix reads its own files best. With this environment it reads only those that its daemon does. */
static int refuse_nix_trusted(const struct host *host, struct error *err)
{
	auto_free char *configuration =
		tools_ask(host,
			  (const char *[]){ "nix", "--extra-experimental-features", "nix-command",
					    "show-config", NULL },
			  (const char *[]){ "NIX_USER_CONF_FILES=/dev/null", "HOME=/", NULL }, err);
	auto_free char *groups =
		configuration ? tools_ask(host, (const char *[]){ "id", "-Gn", host->user, NULL },
					  NULL, err)
			      : NULL;

	if (!groups)
		return error_context(err, "cannot tell whether Nix trusts you");
	if (nix_trusts(host, configuration, groups))
		return error_set(
			err,
			"%s is one of Nix's trusted users, so its daemon would give the sandbox root on the host; "
			"take yourself out of trusted-users in /etc/nix/nix.conf, or build before you start",
			host->user);
	return 0;
}

/* A command that fails is a tool that is not logged in, and that says so itself inside. */
static void set_printed(struct plan *plan, const struct setting *setting)
{
	const char *value = plan_getenv(plan, setting->name)
				    ? NULL
				    : tools_ask(plan->host, setting->words.items, NULL, UNREPORTED);

	if (value && *value)
		plan_setenv(plan, setting->name, value, setting->origin);
}

int tools_prepare_keys(struct plan *plan, struct error *err)
{
	const struct tools_plan *tools = plan->tools;

	if (tools->nix_untrusted && refuse_nix_trusted(plan->host, err) < 0)
		return error_context(err, "%s", tools->nix_untrusted->origin);
	if (tools->gpg_agent && export_gpg_keys(plan, err) < 0)
		return error_context(err, "%s", tools->gpg_agent->origin);
	for (size_t i = tools->printed.count; i-- > 0;)
		set_printed(plan, &tools->printed.items[i]);
	return 0;
}
