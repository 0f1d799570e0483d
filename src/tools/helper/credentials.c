#include "tools/helper/credentials.h"

#include <stdio.h>
#include <string.h>

#include "base/path.h"
#include "base/process.h"
#include "plan/outside_env.h"
#include "plan/resolve.h"

enum {
	ANSWER_SIZE_MAX = 16 << 20
};

char *ask_program(const struct host *host, const char *const *argv, const char *const *env,
		  struct error *err)
{
	auto_free char *program = host_find_program(host, argv[0]);
	struct buffer answer = { 0 }, line = { 0 };
	strings words = { 0 }, inherited = { 0 };

	if (!program) {
		error_set(err, "%s is not on your PATH; install it", argv[0]);
		return NULL;
	}
	for (size_t i = 0; argv[i]; i++) {
		list_add(&words, i ? argv[i] : program);
		buffer_format(&line, " %s", argv[i]);
	}
	if (!env)
		outside_inherit(host, &(strings){ 0 }, &inherited);

	int status = process_capture(&(struct program){ words.items, env ? env : inherited.items },
				     ANSWER_SIZE_MAX, &answer, err);
	auto_free char *text = buffer_take(&answer);

	free(words.items);
	if (status > 0)
		error_set(err, "'%s' ended with status %d; run it to see why", line.data + 1,
			  status);
	return status ? NULL : text_copy(text_trim(text));
}

static int print_answer(const struct host *host, const char *const *argv, struct error *err)
{
	auto_free char *answer = ask_program(host, argv, NULL, err);

	return answer ? printf("%s%c", answer, '\0') : -1;
}

static int print_gpg_socket(const struct host *host, struct error *err)
{
	const char *home = getenv("GNUPGHOME");

	/* Its gpg.conf can name programs. */
	if (home && *home && (*home != '/' || path_below(resolve_path(home).path, host->project)))
		return error_set(
			err, "GNUPGHOME must be an absolute path outside the project; unset it");
	return print_answer(host, text_split("gpgconf --list-dirs agent-extra-socket", " ").items,
			    err);
}

/* Only the user's own: the rest of a keyring is an address book. */
static int print_gpg_keys(const struct host *host, struct error *err)
{
	/* This comes first, since it makes gpg's directory if there is none. */
	auto_free char *listing =
		ask_program(host, text_split("gpg --with-colons -K", " ").items, NULL, err);
	strings export = text_split("gpg --export --armor --export-options export-minimal", " ");
	struct buffer trust = { 0 };
	bool primary = false;

	if (!listing ||
	    !ask_program(host, text_split("gpgconf --launch gpg-agent", " ").items, NULL, err))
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

	const char *exported = ask_program(host, export.items, NULL, err);

	return exported ? printf("%s\n%c%s%c", exported, '\0', trust.data, '\0') : -1;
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
	auto_free char *configuration = ask_program(
		host,
		(const char *[]){ "nix", "--extra-experimental-features", "nix-command",
				  "show-config", NULL },
		(const char *[]){ "NIX_USER_CONF_FILES=/dev/null", "HOME=/", NULL }, err);
	auto_free char *groups =
		configuration ? ask_program(host, (const char *[]){ "id", "-Gn", host->user, NULL },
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

int credentials_answer(const char *verb, const char *project, const char *const *words,
		       struct error *err)
{
	struct host host;

	if (host_probe(&host, err) < 0)
		return -1;
	host.project = project;
	if (text_equal(verb, "print") && *words)
		return print_answer(&host, words, err);
	if (text_equal(verb, "nix"))
		return refuse_nix_trusted(&host, err);
	if (!text_after(verb, "gpg"))
		return error_set(err, "this program is started by dev-sandbox");
	if (print_gpg_socket(&host, err) < 0)
		return -1;
	return text_equal(verb, "gpg") ? print_gpg_keys(&host, err) : 0;
}
