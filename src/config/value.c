#include "config/value.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/path.h"
#include "config/quote.h"

enum {
	/* The kernel's limit on one argument or variable, less room for the name. */
	VALUE_LENGTH_MAX = 128 * 1024 - 256
};

size_t value_name_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_')
		length++;
	return isdigit((unsigned char)*text) ? 0 : length;
}

static const char *expand_tilde(const char *text, const struct host *host, struct buffer *out)
{
	if (text[0] != '~' || (text[1] && text[1] != '/'))
		return text;
	buffer_add_text(out, host->home);
	return text + 1;
}

/* Expands the $NAME, ${NAME} or ${NAME:-DEFAULT} at `text`. Returns what follows, or NULL. */
static const char *expand_variable(struct setting *setting, const char *text,
				   const struct host *host, struct buffer *out)
{
	bool braced = text[1] == '{';
	const char *start = text + 1 + braced, *end = start + value_name_length(start);
	auto_free char *name = text_slice(start, (size_t)(end - start));
	const char *value = strcmp(name, "HOME") == 0 ? host->home : getenv(name);
	const char *otherwise = braced ? text_after(end, ":-") : NULL;

	if (otherwise)
		end = otherwise + strcspn(otherwise, "}$");
	if (!*name || (braced && *end != '}'))
		return NULL;
	if (value && *value) {
		buffer_add_text(out, value);
	} else if (otherwise) {
		auto_free char *usual = text_slice(otherwise, (size_t)(end - otherwise));

		buffer_add_text(out, expand_tilde(usual, host, out));
	} else {
		/* Were it to expand to nothing, "$UNSET/" would share the root. */
		setting->skipped = text_format("$%s is not set", name);
		buffer_add(out, text, (size_t)(end + braced - text));
	}
	return end + braced;
}

static char *expand(struct setting *setting, const char *whole, const struct value_place *place,
		    struct error *err)
{
	struct buffer out = { 0 };
	const char *text = expand_tilde(whole, place->host, &out);

	while (text && *text) {
		size_t plain = place->expand ? strcspn(text, "$") : strlen(text);

		if (plain || text[1] == '$') {
			buffer_add(&out, text, plain ? plain : 1);
			text += plain ? plain : 2;
		} else {
			text = expand_variable(setting, text, place->host, &out);
		}
	}
	if (!text)
		error_set(
			err,
			"cannot expand '%s'; write $NAME, ${NAME:-DEFAULT}, or $$ for a dollar sign",
			whole);
	else if (!out.length || out.length >= PATH_MAX)
		error_set(err, "a path must have 1 to %d bytes", PATH_MAX - 1);
	else
		return buffer_take(&out);
	free(out.data);
	return NULL;
}

static const char *take_path(struct setting *setting, const char *text,
			     const struct value_place *place, struct error *err)
{
	auto_free char *path = expand(setting, text, place, err);

	if (path && setting->skipped)
		return take_text(&path);
	return path ? path_absolute(place->directory, path) : NULL;
}

static int take_paths(struct setting *setting, const char *text, const char *second,
		      const struct value_place *place, struct error *err)
{
	bool link = keys[setting->key].type == VALUE_LINK;

	if (link && !second)
		return error_set(err, "the link has no target; write PATH -> TARGET");
	setting->value = take_path(setting, text, place, err);
	if (setting->value && second)
		setting->second = link ? expand(setting, second, place, err)
				       : take_path(setting, second, place, err);
	if (!setting->value || (second && !setting->second))
		return -1;
	if (setting->skipped && setting->required)
		return error_set(err, "%s", setting->skipped);
	return 0;
}

/* Finds `word`, in any letter case, among `choices`. Its position goes to `number`. */
static int take_choice(struct setting *setting, const char *word, const char *choices)
{
	strings all = text_split(choices, "|");

	list_each (choice, &all) {
		if (strcasecmp(word, *choice) == 0) {
			setting->value = *choice;
			setting->number = (uint64_t)(choice - all.items);
			return 0;
		}
	}
	return -1;
}

static int take_number(struct setting *setting, const char *text, struct error *err)
{
	static const char units[] = "KMGT";
	bool size = keys[setting->key].type == VALUE_SIZE;
	size_t digits = strspn(text, size ? "0123456789." : "0123456789");
	char *end;
	double number = strtod(text, &end);
	bool plain = digits && end == text + digits;

	end += strspn(end, " ");

	const char *unit = size && *end ? strchr(units, toupper((unsigned char)*end)) : NULL;

	if (unit) {
		number *= (double)(1ULL << (10 * (unit - units + 1)));
		end += toupper((unsigned char)end[1]) == 'I' ? 2 : 1;
	}
	end += size && toupper((unsigned char)*end) == 'B';
	if (!plain || *end || number < 1 || number > 0x1p53)
		return error_set(err, "'%s' is not %s", text,
				 size ? "a size; write it like 512M or 8G"
				      : "a whole number above 0; write it like 4096");
	setting->number = (uint64_t)number;
	return 0;
}

static int take_words(struct setting *setting, const char *text, const struct value_place *place,
		      struct error *err)
{
	strings *words = &setting->words;

	if (quote_split(text, words, err) < 0)
		return -1;
	/* Quotes around the whole of "program --flag", as opposed to those of "/a path". */
	if (words->count == 1 && !strchr("/~.$", *words->items[0]) &&
	    strchr(words->items[0], ' ')) {
		words->count = 0;
		if (quote_split(words->items[0], words, err) < 0)
			return -1;
	}
	if (!words->count || (words->count == 1 && !*words->items[0]))
		setting->value = NULL;
	else if (*words->items[0] == '~' || *words->items[0] == '$')
		words->items[0] = expand(setting, words->items[0], place, err);
	return setting->value && !words->items[0] ? -1 : 0;
}

int value_take(struct setting *setting, const char *text, const char *second,
	       const struct value_place *place, struct error *err)
{
	const struct key *key = &keys[setting->key];

	if (strlen(text) > VALUE_LENGTH_MAX)
		return error_set(err, "the value is longer than %d bytes; put it in a file",
				 VALUE_LENGTH_MAX);
	setting->value = text_copy(text);
	switch (key->type) {
	case VALUE_TEXT:
		return 0;
	case VALUE_WORD:
		if (!*text || strpbrk(text, " \t\n,"))
			return error_set(err, "'%s' is not one %s%s", text, key->argument,
					 key->list ? "; give each by itself" : "");
		return 0;
	case VALUE_CHOICE:
		if (take_choice(setting, text, key->argument) < 0)
			return error_set(err, "'%s' is not one of %s", text, key->argument);
		return 0;
	case VALUE_FLAG:
		if (take_choice(setting, text, "no|yes|false|true|off|on|0|1") < 0)
			return error_set(err, "'%s' is neither yes nor no", text);
		setting->number %= 2;
		return 0;
	case VALUE_NUMBER:
	case VALUE_SIZE:
		return take_number(setting, text, err);
	case VALUE_PATH:
	case VALUE_LINK:
		return take_paths(setting, text, second, place, err);
	case VALUE_WORDS:
		return take_words(setting, text, place, err);
	}
	return 0;
}
