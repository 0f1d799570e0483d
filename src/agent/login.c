/*
 * One login for the host and all sandboxes. Refresh tokens rotate, so only the host's file ever has
 * one. The sandboxes read a published copy without it, and unless the broker is off, with
 * placeholders for its tokens. renewal.c keeps the host's file valid.
 */
#include "agent/login.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "agent/files.h"
#include "agent/tokens.h"
#include "base/path.h"

/* The year 2100, in seconds. */
#define DISTANT 4102444800LL

static void empty_secrets(const struct settings *rules, json_t *tree)
{
	const char *name;
	json_t *value;
	size_t index;

	json_array_foreach (tree, index, value)
		empty_secrets(rules, value);
	json_object_foreach (tree, name, value) {
		empty_secrets(rules, value);
		settings_each (secret, rules, KEY_AGENT_SECRET)
			if (fnmatch(secret->value, name, 0) == 0 &&
			    !tokens_is_placeholder(json_string_value(value)))
				json_string_set(value, "");
	}
}

static json_t *claims_of(const char *token)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
	const char *at = strchr(token, '.'), *digit;
	struct buffer claims = { 0 };
	unsigned bits = 0, count = 0;

	while (at && *++at && (digit = strchr(digits, *at))) {
		bits = bits << 6 | (unsigned)(digit - digits);
		if ((count += 6) >= 8)
			buffer_add(&claims, &(unsigned char){ (bits >> (count -= 8)) & 0xff }, 1);
	}

	auto_free char *text = buffer_take(&claims);

	return json_loads(text, 0, NULL);
}

int64_t login_expiry(const struct helper *helper, json_t *tree)
{
	document_matches found =
		document_select(tree, settings_text(&helper->rules, KEY_AGENT_EXPIRY, ""));
	json_t *value = found.count ? found.items[0]->value : NULL;
	json_auto_t *claims = json_is_string(value) ? claims_of(json_string_value(value)) : NULL;
	double time = json_number_value(claims ? json_object_get(claims, "exp") : value);

	/* As seconds, that would be three thousand years from now. */
	time = time > 1e11 ? time / 1000 : time;
	return time > 0 && time < 1e11 ? (int64_t)time : 0;
}

json_t *login_parse(int dir_fd, const char *path)
{
	auto_free char *text = path ? files_read(dir_fd, path).data : NULL;

	return text && *text ? document_read(".json", text, UNREPORTED) : NULL;
}

/* A placeholder does not expire, so the agent need never try to renew it. */
static void postpone_expiry(const struct helper *helper, json_t *tree)
{
	document_matches found =
		document_select(tree, settings_text(&helper->rules, KEY_AGENT_EXPIRY, ""));

	list_each (match, &found)
		json_integer_set((*match)->value, json_integer_value((*match)->value) > 25 * DISTANT
							  ? 1000 * DISTANT
							  : DISTANT);
}

int login_publish(struct helper *helper, struct error *err)
{
	struct derived *derived = &helper->derived;
	const char *path = settings_text(&helper->rules, KEY_AGENT_CREDENTIALS, "");
	const char *name = path_name(path);
	const char *source = derived_find(&derived->job.inputs, "source");
	strings before = { 0 };

	if (derived_is_current(&derived->job, &before))
		return 0;
	derived_depend(derived, source);

	const char *real = files_resolve(helper->host, source);
	json_t *tree = login_parse(AT_FDCWD, real);

	/* A file that cannot be parsed is being written, and the earlier copy serves meanwhile. */
	if (!real || access(real, F_OK) < 0)
		unlinkat(derived->files_fd, name, 0);
	else if (tree)
		derived_note(derived, "expiry",
			     text_format("%" PRId64, login_expiry(helper, tree)));
	else if (derived_find(&before, "expiry"))
		derived_note(derived, "expiry", derived_find(&before, "expiry"));
	if (derived_find(&derived->job.inputs, "brokered"))
		postpone_expiry(helper, tree);
	tokens_replace(helper, &(struct tokens_file){ path, real, .rotates = true }, tree);
	empty_secrets(&helper->rules, tree);
	if (tree)
		derived_write(derived, name, document_write(".json", tree).data);
	derived_depend(derived,
		       text_format("%s/" DERIVED_FILES "/%s", derived->job.directory, name));
	return derived_save(derived, err);
}
