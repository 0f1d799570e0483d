#include "agent/mentions.h"

#include <string.h>

#include "agent/files.h"
#include "agent/tokens.h"
#include "config/quote.h"
#include "config/value.h"
#include "net/destination.h"

bool mentions_concern(const struct setting *rule)
{
	return (rule->key >= KEY_AGENT_HOOK && rule->key <= KEY_AGENT_VARIABLE) ||
	       (rule->key == KEY_AGENT_LOGGED_IN && strchr(*rule->words.items, '/'));
}

/* A setting's name as the user knows it, without the indexes of lists: hooks.PreToolUse. */
static const char *describe(const struct document_match *match)
{
	if (!match->parent->parent)
		return match->name;
	if (json_is_array(match->parent->value) || text_equal(match->name, "hooks") ||
	    text_equal(match->name, "command"))
		return describe(match->parent);
	return text_format("%s.%s", describe(match->parent), match->name);
}

/* A list is a program's words. So is a text that names a file, whatever characters it has. */
static const char *as_command(const strings *texts)
{
	struct buffer line = { 0 };

	if (texts->count == 1 && (**texts->items != '/' || access(*texts->items, F_OK) < 0))
		return *texts->items;
	list_each (word, texts)
		buffer_format(&line, "%s ", quote_for_shell(*word));
	return line.data;
}

/* `text` is a variable's name, or has names in it as ${NAME}, ${NAME:-DEFAULT} or {env:NAME}. */
static void note_variables(struct helper *helper, const struct setting *rule, const char *origin,
			   const struct document_match *match, const char *text)
{
	const char *table = match->parent->name ? match->parent->name : "";
	const char *url = tokens_find_url(rule->value, match, "url");
	bool header = text_ends_with(table, "headers");
	strings names = { 0 };

	if (!url)
		url = tokens_find_url(rule->value, match, "base_url");
	if (!url)
		url = tokens_find_url(rule->value, match, "baseURL");
	if (strstr(match->name, "env") || strstr(table, "env_"))
		list_add(&names, text);
	for (const char *at = text; (at = strchr(at, '{'));) {
		at += text_after(at, "{env:") ? strlen("{env:") : 1;
		list_add(&names, text_slice(at, value_name_length(at)));
	}
	list_each (name, &names)
		helper_note(helper, "variable", origin, "", *name, url ? url : "",
			    header ? match->name : "");
}

/* `writer` is the host's file that has the setting, or "" for an argument. */
static void take_note(struct helper *helper, const struct setting *rule, const char *writer,
		      const struct document_match *match)
{
	strings texts = document_texts(rule->value, match->value);
	bool runs = rule->key == KEY_AGENT_HOOK || rule->key == KEY_AGENT_RUN;
	bool opens = rule->key == KEY_AGENT_ENDPOINT || rule->key == KEY_AGENT_VARIABLE;
	struct destination destination;

	/* Anything that is wrong with the settings is for the agent to report. */
	if (!texts.count || !**texts.items || !match->parent ||
	    (rule->key == KEY_AGENT_ENDPOINT &&
	     destination_parse_url(*texts.items, &destination, NULL, UNREPORTED) < 0))
		return;

	const char *origin =
		text_format("%s in %s", describe(match),
			    *writer ? host_shorten_home(helper->host, writer) : rule->value);

	if (runs)
		helper_note(helper, keys[rule->key].name, origin, writer, as_command(&texts));
	else if (opens && files_are_untrusted(helper->host, writer))
		say("a sandbox could have written %s, so it opens nothing; use %s", origin,
		    rule->key == KEY_AGENT_ENDPOINT ? "--allow" : "--env");
	else if (rule->key == KEY_AGENT_VARIABLE)
		list_each (text, &texts)
			note_variables(helper, rule, origin, match, *text);
	else
		list_each (text, &texts)
			helper_note(helper, keys[rule->key].name, origin, writer,
				    rule->key == KEY_AGENT_LOGGED_IN ? "" : *text);
}

void mentions_note(struct helper *helper, const char *path, const char *writer, json_t *tree)
{
	list_add(&helper->applied, path);
	list_each (rule, &helper->rules.all) {
		if (!mentions_concern(rule) || !text_equal(rule->value, path))
			continue;
		for (size_t i = 1; i < rule->words.count; i++) {
			document_matches found = document_select(tree, rule->words.items[i]);

			list_each (match, &found)
				take_note(helper, rule, writer, *match);
		}
	}
}
