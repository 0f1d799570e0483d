/*
 * Both programs write plain YAML, one "KEY: VALUE" a line, with a host's settings beneath a key
 * that is its name. A value that is neither a token nor known to be harmless is left out.
 */
#include "secrets/hosts_file.h"

#include <string.h>

#include "base/file.h"
#include "plan/share.h"
#include "secrets/plan.h"

enum {
	HOSTS_FILE_SIZE_MAX = 1 << 20
};

static const char *const harmless_keys =
	" api_host api_protocol browser ca_cert check_update client_id container_registry_domains"
	" display_hyperlinks editor git_protocol glab_pager glamour_style host is_oauth2 no_prompt"
	" oauth2_expiry_date pager prompt remote_alias skip_tls_verify ssh_host subfolder telemetry"
	" user visual ";

struct hosts_file {
	struct plan *plan;
	const struct settings *settings;
	const struct setting *line;
	/* The host whose settings these are, or NULL, and the indentation of its name. */
	const char *host;
	size_t host_indent;
	/* The tokens that it has had so far. gh lists the active account's twice. */
	strings tokens;
	/* A value that is left out may go on in the lines that are indented further than this. */
	size_t omitted_indent;
	struct buffer shown;
};

static char *unquoted(char *text)
{
	text += strspn(text, " \t\"'");
	text[strcspn(text, " \t\r\"'")] = '\0';
	return text;
}

/* Returns the placeholder. */
static const char *add_token(struct hosts_file *file, const char *token, struct error *err)
{
	const char *host = file->host;
	size_t number = 0;

	while (number < file->tokens.count && !text_equal(file->tokens.items[number], token))
		number++;
	if (number == file->tokens.count)
		list_add(&file->tokens, token);

	struct secret secret = { text_format(number ? "%s@%s#%zu" : "%s@%s", file->line->name, host,
					     number + 1),
				 .value = token, .origin = file->line->origin };

	secret.placeholder = secrets_placeholder_like(file->settings, secret.name, token);
	list_add(&secret.hosts, host);
	if (text_equal(host, "github.com") || name_is_below(host, "ghe.com"))
		strings_add(&secret.hosts, text_format("api.%s", host),
			    text_format("uploads.%s", host));
	return secrets_add(file->plan, &secret, err) < 0 ? NULL : secret.placeholder;
}

static int take_line(struct hosts_file *file, const char *line, struct error *err)
{
	size_t indent = strspn(line, " \t");
	char *key = text_trim(text_copy(line)),
	     *colon = text_ends_with(key, ":") ? strrchr(key, ':') : strstr(key, ": ");
	struct net_site site;

	if (!*key || *key == '#' || indent > file->omitted_indent)
		return 0;
	file->omitted_indent = SIZE_MAX;
	if (indent <= file->host_indent)
		file->host = NULL;
	if (colon)
		*colon++ = '\0';
	key = unquoted(key);
	if (colon && !*colon && !file->host && strchr(key, '.') &&
	    net_site_parse(key, &site, UNREPORTED) == 0) {
		file->host = key;
		file->host_indent = indent;
		file->tokens.count = 0;
	}

	auto_free char *word = text_format(" %s ", key);

	if (colon && *key != '-' &&
	    (*colon ? strstr(harmless_keys, word) != NULL : !strcasestr(key, "token"))) {
		buffer_format(&file->shown, "%s\n", line);
		return 0;
	}
	file->omitted_indent = indent;
	if (!colon || !file->host || !text_ends_with(key, "token") || strstr(key, "refresh"))
		return 0;

	/* glab writes "!!null" before a token that was first left empty. */
	const char *value = unquoted(
		strstr(colon, "!!null") ? strstr(colon, "!!null") + strlen("!!null") : colon);
	const char *placeholder =
		*value && !strchr("|>#", *value) ? add_token(file, value, err) : "";

	buffer_format(&file->shown, "%.*s%s: %s\n", (int)indent, line, key,
		      placeholder ? placeholder : "");
	return placeholder ? 0 : -1;
}

int secrets_plan_hosts_file(struct plan *plan, const struct settings *settings,
			    const struct setting *line, struct error *err)
{
	struct hosts_file file = { plan, settings, line, .omitted_indent = SIZE_MAX };
	const char *target = line->second ? line->second : line->value;
	auto_free char *text = file_read_trusted(line->value, HOSTS_FILE_SIZE_MAX);

	if (!text)
		return errno == ENOENT
			       ? 0
			       : error_errno(err, "%s: cannot read %s", line->origin, line->value);
	if (!secrets_are_brokered(plan)) {
		secrets_add_exposed(plan, host_shorten_home(plan->host, line->value),
				    plan->secrets->unbrokered, line->origin);
		return plan_share(plan,
				  (struct mount){ MOUNT_READ_ONLY, target, line->value,
						  .origin = line->origin },
				  false, err);
	}
	for (char *rest = (char *)text_skip_mark(text); rest;)
		if (take_line(&file, strsep(&rest, "\n"), err) < 0)
			return -1;
	plan_add(plan, (struct mount){ MOUNT_FILE, target, .content = buffer_take(&file.shown),
				       .mode = 0600, .origin = line->origin });
	return 0;
}
