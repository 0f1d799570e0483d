#include "tools/helper/tokens.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "secrets/secret.h"
#include "tools/url.h"

/*
 * Returns the placeholder. `place` is HOST/PATH. npm's files may have ${NAME} for a variable of the
 * host's.
 */
static const char *declare(struct tokens *tokens, const char *place, const char *value)
{
	struct derived *derived = tokens->derived;
	const char *host = text_slice(place, strcspn(place, "/")),
		   *variable = text_after(value, "${");
	/* A token for a forge's registry opens the whole forge, so the profile limits it further.
	 */
	const char *kind = fnmatch("*/api/*packages*", place, 0) == 0 ||
					   text_equal(host, "gitlab.com") ||
					   text_equal(host, "github.com")
				   ? "forge-package"
				   : "package";
	const char *name = text_format("%s@%s", kind, host);

	for (int number = 2; strings_have(&tokens->names, name); number++)
		name = text_format("%s@%s#%d", kind, host, number);
	list_add(&tokens->names, name);
	derived_note(derived, "token-host", host);
	if (tokens->from_user && variable && text_ends_with(variable, "}"))
		derived_note(derived, "token-variable",
			     text_slice(variable, strcspn(variable, "?}")));
	else
		derived_note(derived, "token-value", derived->preview ? "not needed" : value);
	derived_note(derived, "token", name);
	return secret_placeholder("", name);
}

static const char *cargo_registry(const struct tokens *tokens, const struct file_entry *entry)
{
	list_each (index, &tokens->indexes) {
		const char *url = text_after(entries_value(index), "sparse+https://");

		if (url && text_equal(index->section, entry->section) && !strchr(url, '@'))
			return url;
	}
	return NULL;
}

bool tokens_replace_entry(struct tokens *tokens, struct file_entry *entry)
{
	const char *key = entry->key, *place = NULL, *value = entries_value(entry);
	bool of_cargo = text_after(entry->section, "[registries.");

	if (of_cargo && text_equal(key, "index"))
		list_add(&tokens->indexes, *entry);
	if (of_cargo && text_equal(key, "token"))
		place = cargo_registry(tokens, entry);
	if (text_after(key, "//") &&
	    (text_ends_with(key, ":_authToken") || text_ends_with(key, ":_auth")))
		place = text_slice(key + 2, (size_t)(strrchr(key, ':') - key - 2));
	/* What would need escapes undone is left out instead. */
	if (!place || !*value || strpbrk(value, "\\\"\n"))
		return false;
	entry->text =
		text_format(of_cargo ? "%s = \"%s\"" : "%s=%s", key, declare(tokens, place, value));
	return true;
}

static char *percent_decode(const char *text)
{
	struct buffer plain = { 0 };

	for (; *text; text++) {
		bool encoded = *text == '%' && isxdigit((unsigned char)text[1]) &&
			       isxdigit((unsigned char)text[2]);
		long byte = encoded ? strtol((char[]){ text[1], text[2], 0 }, NULL, 16) : *text;

		buffer_add(&plain, &(char){ (char)byte }, 1);
		text += encoded ? 2 : 0;
	}
	return buffer_take(&plain);
}

/* Either half may be the token. With two that look like one, the login is left out. */
const char *tokens_replace_login(void *context, const char *login, const char *place)
{
	const char *colon = strchrnul(login, ':');
	size_t length = (size_t)(colon - login);

	if (!*colon || !colon[1] || text_equal(colon, ":x-oauth-basic"))
		return length ? text_format("%s%s",
					    declare(context, place,
						    percent_decode(text_slice(login, length))),
					    colon)
			      : NULL;
	if (looks_like_token(login, length))
		return NULL;
	return text_format("%.*s:%s", (int)length, login,
			   declare(context, place, percent_decode(colon + 1)));
}
