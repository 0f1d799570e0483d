#include "config/settings.h"

#include <fnmatch.h>

const struct setting *settings_next(const struct settings *settings, enum key_id key,
				    const struct setting *after)
{
	size_t from = after ? (size_t)(after - settings->all.items) + 1 : 0;

	for (size_t i = from; i < settings->all.count; i++)
		if (settings->all.items[i].key == key)
			return &settings->all.items[i];
	return NULL;
}

const struct setting *settings_last(const struct settings *settings, enum key_id key)
{
	const struct setting *last = NULL;

	settings_each (setting, settings, key)
		last = setting;
	return last;
}

const char *settings_text(const struct settings *settings, enum key_id key, const char *otherwise)
{
	const struct setting *last = settings_last(settings, key);

	return last ? last->value : otherwise;
}

bool settings_flag(const struct settings *settings, enum key_id key)
{
	const struct setting *last = settings_last(settings, key);

	return last && last->number;
}

strings settings_words(const struct settings *settings, enum key_id key)
{
	strings words = { 0 };

	settings_each (setting, settings, key)
		list_append(&words, &setting->words);
	return words;
}

bool settings_match(const strings *patterns, const char *text)
{
	bool chosen = false;

	list_each (pattern, patterns)
		if (fnmatch(*pattern + (**pattern == '!'), text, FNM_CASEFOLD) == 0)
			chosen = **pattern != '!';
	return chosen;
}

void settings_add(struct settings *settings, const struct setting *setting)
{
	size_t kept = 0;

	if (setting->skipped || setting->value) {
		list_add(setting->skipped ? &settings->skipped : &settings->all, *setting);
		return;
	}
	list_each (earlier, &settings->all)
		if (earlier->key != setting->key || !text_equal(earlier->name, setting->name) ||
		    (setting->beside && !text_equal(earlier->beside, setting->beside)))
			settings->all.items[kept++] = *earlier;
	settings->all.count = kept;
}
