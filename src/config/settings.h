/* What profiles and options ask for: one list, in the order of precedence, lowest first. */
#pragma once

#include "base/text.h"
#include "config/keys.h"

struct setting {
	enum key_id key;
	/* The variable's name, in a section where the user chooses the names. */
	const char *name;
	/* NULL clears the key. Paths are absolute; a choice is spelled as in the table. */
	const char *value;
	/* What follows the key's separator, or NULL. */
	const char *second;
	/* For VALUE_WORDS. */
	strings words;
	/* For VALUE_NUMBER, VALUE_SIZE and VALUE_FLAG. */
	uint64_t number;

	/* "FILE:LINE" or "--OPTION". */
	const char *origin;
	/* The profile that it comes from, if `beside` named that; else NULL. */
	const char *beside;
	/* A missing source is an error. */
	bool required;
	/* Why it has no effect (a variable in it is not set), or NULL. */
	const char *skipped;
};

typedef LIST(struct setting) setting_list;

struct settings {
	/* The profile's name. */
	const char *profile;
	/* The profile files that were read. */
	strings files;
	setting_list all;
	/* Those that a skipped variable kept out of `all`. */
	setting_list skipped;
	/* Where the command line's own settings start in `all`. */
	size_t first_option;
	/* From .sandbox.env, which the sandbox can write; so only for the command's environment. */
	setting_list dotenv;
};

/* Runs the next statement with `item` pointing at each setting of one key, in order. */
#define settings_each(item, settings, id)                                                          \
	for (const struct setting *(item) = settings_next(settings, id, NULL); (item);             \
	     (item) = settings_next(settings, id, item))

const struct setting *settings_next(const struct settings *settings, enum key_id key,
				    const struct setting *after);

/* The setting in force, or NULL. */
const struct setting *settings_last(const struct settings *settings, enum key_id key);
const char *settings_text(const struct settings *settings, enum key_id key, const char *otherwise);
bool settings_flag(const struct settings *settings, enum key_id key);

/* The words of all settings of one key. */
strings settings_words(const struct settings *settings, enum key_id key);
/*
 * Whether `patterns` choose `text`, in any letter case. The last pattern that matches decides, and
 * one that starts with "!" refuses.
 */
bool settings_match(const strings *patterns, const char *text);

/* Appends `setting`; one without a value removes the earlier ones of its key instead. */
void settings_add(struct settings *settings, const struct setting *setting);
