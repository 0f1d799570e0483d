#include "tools/helper/filter.h"

#include <ctype.h>
#include <string.h>

#include "config/settings.h"
#include "tools/url.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

static void withhold(struct filter *filter, const char *key)
{
	if (!strings_have(&filter->withheld, key))
		list_add(&filter->withheld, text_copy(key));
}

static bool is_secret(struct filter *filter, const char *key)
{
	bool secret = settings_match(&filter->secret_names, key);

	if (secret)
		withhold(filter, key);
	return secret;
}

static size_t indent_at(const char *line)
{
	return strspn(line, " \t");
}

/* The end of a YAML value that starts at `value`, on the line that starts at `line`. */
static const char *after_yaml_value(const char *line, const char *value)
{
	const char *end =
		value + strcspn(value, memchr(line, '{', (size_t)(value - line)) ? ",}\n" : "\n");

	while (*end == '\n' && indent_at(end + 1) > indent_at(line))
		end = strchrnul(end + 1, '\n');
	return end;
}

/* A key with a name such as "keycloak" may hold further keys, which are looked at by themselves. */
static bool starts_yaml_map(const char *value)
{
	const char *colon = *value == '\n' ? value + 1 + strcspn(value + 1, "\n") : value;

	for (const char *at = value; at < colon; at++)
		if (*at == ':' && isspace((unsigned char)at[1]))
			return true;
	return *value == '{';
}

/* Given what follows a name: the end of the value that is assigned to it, or NULL. */
static const char *after_value(const char *line, const char *rest, const char **value)
{
	const char *sign = text_skip_blanks(rest + (*rest == '"' || *rest == '\''));

	if (*sign != '=' && !(*sign == ':' && isspace((unsigned char)sign[1])))
		return NULL;

	const char *start = *value = text_skip_blanks(sign + 1);

	if (text_after(start, "true") || text_after(start, "false"))
		return NULL;
	if (*sign == ':')
		return starts_yaml_map(start) ? NULL : after_yaml_value(line, start);
	if (*start != '"' && *start != '\'')
		return start + strcspn(start, " \t\n\"',}]");

	char quotes[] = { *start, *start, *start, '\0' };
	const char *quote = text_after(start, quotes) ? quotes : quotes + 2;
	const char *end = strstr(start + strlen(quote), quote);

	while (end && *start == '"' && end[-1] == '\\')
		end = strstr(end + 1, quote);
	return end ? end + strlen(quote) : strchr(start, '\0');
}

/* Empties the secrets within a value, as in { url = "...", token = "..." }. The rest still counts.
 */
static char *empty_inner_secrets(struct filter *filter, const char *text, size_t from)
{
	const char *at = text + from, *line = text;
	struct buffer out = { 0 };

	buffer_add(&out, text, from);
	while (*at) {
		size_t length = strspn(at, NAME_CHARACTERS);
		auto_free char *name = text_slice(at, length);
		const char *value = NULL,
			   *end = length ? after_value(line, at + length, &value) : NULL;

		if (end && is_secret(filter, name)) {
			bool bare = strchr(at + length, '=') == value - 1 && !strchr("\"'", *value);

			buffer_add(&out, at, (size_t)(value - at));
			buffer_add_text(&out, bare ? "" : value[-1] == ':' ? " \"\"" : "\"\"");
			at = end;
			continue;
		}
		line = *at == '\n' ? at + 1 : line;
		buffer_add(&out, at, length ? length : 1);
		at += length ? length : 1;
	}
	return buffer_take(&out);
}

/* Leaves out comments, and each element with a secret's name or that of a host's setting. */
static char *filter_xml(struct filter *filter, const char *text)
{
	struct buffer out = { 0 };

	for (const char *tag; (tag = strchr(text, '<'));) {
		auto_free char *name = text_slice(tag + 1, strspn(tag + 1, NAME_CHARACTERS));
		auto_free char *closing = text_format("</%s", name);
		const char *end = strchrnul(tag, '>');
		bool comment = text_after(tag, "<!--");
		bool dropped = comment || (*name && (is_secret(filter, name) ||
						     settings_match(&filter->host_settings, name)));

		buffer_add(&out, text, (size_t)(tag - text) + !dropped);
		text = tag + 1;
		if (!dropped)
			continue;
		if (comment || end[-1] != '/')
			end = strstr(tag, comment ? "-->" : closing);
		end = end ? strchr(end, '>') : NULL;
		text = end ? end + 1 : "";
	}
	buffer_add_text(&out, text);
	return buffer_take(&out);
}

static bool is_wanted(struct filter *filter, const struct file_entry *entry,
		      enum entry_format format)
{
	const char *section = entry->section + strspn(entry->section, "[ \t");
	auto_free char *whole = text_format("%.*s%s%s", (int)strcspn(section, "] \t"), section,
					    *section ? "." : "", entry->key);
	/* npm takes a name by itself for NAME=true. Any other stray word may be a pasted token. */
	bool stray = !entry->text[entry->key_end] &&
		     (format != FORMAT_LINES ||
		      entry->key[strspn(entry->key, "abcdefghijklmnopqrstuvwxyz-")]);

	return !stray && !looks_like_token(entry->key, strlen(entry->key)) &&
	       !is_secret(filter, entry->key) &&
	       !settings_match(&filter->host_settings, entry->key) &&
	       !settings_match(&filter->host_settings, whole);
}

static const char *replace_login(void *context, const char *login, const char *place)
{
	struct filter *filter = context;
	const char *replaced =
		filter->tokens ? tokens_replace_login(filter->tokens, login, place) : NULL;

	if (!replaced)
		withhold(filter, "the login in a URL");
	return replaced;
}

static void filter_value(struct filter *filter, struct file_entry *entry, enum entry_format format)
{
	auto_free char *public = format == FORMAT_XML
					 ? filter_xml(filter, entry->text)
					 : empty_inner_secrets(filter, entry->text, entry->key_end);
	auto_free char *value = url_without_secrets(public + entry->key_end, replace_login, filter);

	if (strstr(value, "/withheld"))
		withhold(filter, "a random part of a URL");
	entry->section = url_without_secrets(entry->section, NULL, NULL);
	entry->text = text_format("%.*s%s", (int)entry->key_end, public, value);
}

file_entries filter_entries(struct filter *filter, const char *text, enum entry_format format)
{
	file_entries all = entries_read(text, format), kept = { 0 };

	list_each (entry, &all) {
		bool replaced = filter->tokens && tokens_replace_entry(filter->tokens, entry);

		if (!replaced && format != FORMAT_XML && !is_wanted(filter, entry, format))
			continue;
		if (!replaced)
			filter_value(filter, entry, format);
		list_add(&kept, *entry);
	}
	return kept;
}
