#include "agent/rules.h"

#include <string.h>

#include "agent/document.h"
#include "agent/files.h"
#include "agent/mentions.h"
#include "agent/tokens.h"
#include "base/path.h"
#include "plan/resolve.h"

#define PROJECT_KEY "{project}"

static bool filters(const struct setting *rule)
{
	return rule->key == KEY_AGENT_PER_PROJECT || rule->key == KEY_AGENT_ANONYMOUS;
}

static bool finds_tokens(const struct setting *rule)
{
	return rule->key >= KEY_AGENT_TOKEN && rule->key <= KEY_AGENT_EXPOSED;
}

static bool must_be_in_home(const struct setting *rule)
{
	return (rule->key >= KEY_AGENT_COPY && rule->key <= KEY_AGENT_MERGE) ||
	       rule->key == KEY_AGENT_DISCARD || rule->key == KEY_AGENT_TRANSCRIPTS ||
	       rule->key == KEY_AGENT_CREDENTIALS;
}

static int check_rule(const struct host *host, struct setting *rule, struct error *err)
{
	const struct key *key = &keys[rule->key];
	const char *blank = rule->value + strcspn(rule->value, " \t");
	bool has_keys = filters(rule) || mentions_concern(rule) || finds_tokens(rule);
	bool has_text = rule->key == KEY_AGENT_MERGE || rule->key == KEY_AGENT_FILE;

	if ((has_keys && rule->words.count < 2) || (has_text && !*blank) ||
	    (rule->key == KEY_AGENT_MOVED && !rule->second))
		return error_set(err, "%s: a part is missing; write %s = %s", rule->origin,
				 key->name, key->argument);
	if (has_text) {
		rule->second = host_expand_home(host, blank + strspn(blank, " \t"));
		rule->value = host_expand_home(
			host, text_slice(rule->value, (size_t)(blank - rule->value)));
	} else if (has_keys) {
		rule->value = *rule->words.items;
	}
	/* A flag stands for the settings that it gives. */
	if ((has_text || has_keys) && *rule->value != '-')
		rule->value = path_absolute(host->project, rule->value);

	const char *rest = path_below(rule->value, host->home);

	if (must_be_in_home(rule) && !(rest && *rest))
		return error_set(err, "%s: %s is not in your home; write %s = ~/%s", rule->origin,
				 rule->value, key->name, key->argument);
	return 0;
}

int rules_check(struct helper *helper, struct error *err)
{
	list_each (rule, &helper->rules.all)
		if (check_rule(helper->host, rule, err) < 0)
			return -1;
	return 0;
}

bool rules_name_file(const struct helper *helper, const char *path)
{
	list_each (rule, &helper->rules.all)
		if ((rule->key == KEY_AGENT_MERGE || filters(rule) || mentions_concern(rule) ||
		     finds_tokens(rule)) &&
		    text_equal(rule->value, path))
			return true;
	return false;
}

static json_t *load(const char *format, const char *source, struct error *err)
{
	auto_free char *text = source ? files_read(AT_FDCWD, source).data : text_copy("");
	struct error fault;
	json_t *tree = text ? document_read(format, text, &fault) : NULL;

	if (!text)
		error_errno(err, "cannot read %s", source);
	else if (!tree)
		error_set(err, "%s:%s; mend that file", source, fault.text);
	return tree;
}

static void keep_own_entries(json_t *table, const char *project)
{
	const char *name;
	json_t *value;
	void *next;

	json_object_foreach_safe (table, next, name, value) {
		if (*name != '/' || !path_below(name, project))
			json_object_del(table, name);
	}
}

/*
 * In a table of lists, an element is another project's if its `field` says so. Its `files` name
 * the shared tree that it uses.
 */
static void keep_own_elements(struct helper *helper, json_t *table, const char *field,
			      const char *files)
{
	const char *name;
	json_t *list;
	void *next;

	json_object_foreach_safe (table, next, name, list) {
		for (size_t i = json_array_size(list); i-- > 0;) {
			json_t *element = json_array_get(list, i);
			const char *owner = json_string_value(json_object_get(element, field));
			const char *path = json_string_value(json_object_get(element, files));
			bool own = !owner ||
				   (*owner == '/' && path_below(owner, helper->host->project));

			if (path)
				list_add(own ? &helper->own_trees : &helper->foreign_trees,
					 resolve_path(path).path);
			if (!own)
				json_array_remove(list, i);
		}
		if (json_is_array(list) && !json_array_size(list))
			json_object_del(table, name);
	}
}

static void remove_credentials(json_t *url)
{
	const char *text = json_string_value(url);
	/* With ssh, the user's name is needed and is no secret. */
	const char *host = text && !strstr(text, "ssh://") ? strstr(text, "://") : NULL;
	const char *at = host ? memrchr(host, '@', 3 + strcspn(host + 3, "/")) : NULL;

	if (at)
		json_string_set(url, text_format("%.*s://%s", (int)(host - text), text, at + 1));
}

/* The path goes in as a key, after parsing, so no character in it can mean anything. */
static void name_project(json_t *tree, const char *project)
{
	const char *name;
	json_t *value;

	json_object_foreach (tree, name, value)
		name_project(value, project);
	if ((value = json_object_get(tree, PROJECT_KEY))) {
		json_object_set(tree, project, value);
		json_object_del(tree, PROJECT_KEY);
	}
}

static int lay_over(struct helper *helper, const struct setting *rule, json_t *tree,
		    struct error *err)
{
	json_auto_t *over = NULL;

	if (*rule->second == '/') {
		derived_depend(&helper->derived, rule->second);

		const char *source = files_resolve(helper->host, rule->second);

		if (!source)
			return 0;
		over = load(rule->value, source, err);
	} else if (!(over = document_read(rule->value, rule->second, err))) {
		struct error fault = *err;

		error_set(err, "cannot read the settings to merge:%s", strchr(fault.text, ' '));
	}
	if (!over)
		return error_context(err, "%s", rule->origin);
	name_project(over, helper->host->project);
	json_object_update_recursive(tree, over);
	return 0;
}

static void filter(struct helper *helper, const struct setting *rule, const char *key, json_t *tree)
{
	/* KEY[:FIELD[:FIELD]] */
	strings parts = text_split(key, ":");
	document_matches found = document_select(tree, parts.count ? *parts.items : "");

	list_each (match, &found) {
		if (rule->key == KEY_AGENT_ANONYMOUS)
			remove_credentials((*match)->value);
		else if (parts.count > 1)
			keep_own_elements(helper, (*match)->value, parts.items[1], parts.items[2]);
		else
			keep_own_entries((*match)->value, helper->host->project);
	}
}

int rules_apply(struct helper *helper, const char *path, const char *source, struct buffer *content,
		struct error *err)
{
	struct tokens_file tokens = { path, source,
				      source && files_are_untrusted(helper->host, source) };
	const char *writer = source ? source : "";

	if (text_ends_with(path, ".env") && source) {
		*content = files_read(AT_FDCWD, source);
		if (content->data)
			tokens_replace_lines(helper, &tokens, content);
		return 0;
	}

	json_t *tree = load(path, source, err);

	if (!tree)
		return -1;
	settings_each (rule, &helper->rules, KEY_AGENT_MERGE) {
		if (!text_equal(rule->value, path))
			continue;
		if (lay_over(helper, rule, tree, err) < 0)
			return -1;

		const char *file =
			*rule->second == '/' ? files_resolve(helper->host, rule->second) : NULL;

		if (file && files_are_untrusted(helper->host, file))
			writer = file;
	}
	list_each (rule, &helper->rules.all)
		for (size_t i = 1; filters(rule) && i < rule->words.count; i++)
			if (text_equal(rule->value, path))
				filter(helper, rule, rule->words.items[i], tree);
	mentions_note(helper, path, writer, tree);
	tokens.untrusted = files_are_untrusted(helper->host, writer);
	tokens_replace(helper, &tokens, tree);
	if (source || json_object_size(tree))
		*content = document_write(path, tree);
	return 0;
}

/* The agent reads such a file itself, and reports what is wrong with it. */
static void read_other(struct helper *helper, const char *path, const char *file)
{
	derived_depend(&helper->derived, file);

	const char *source = files_resolve(helper->host, file);

	mentions_note(helper, path, source ? source : "",
		      source ? load(file, source, UNREPORTED) : NULL);
}

void rules_read_others(struct helper *helper)
{
	list_each (rule, &helper->rules.all)
		if (mentions_concern(rule) && *rule->value == '/' &&
		    !strings_have(&helper->applied, rule->value))
			read_other(helper, rule->value, job_host_path(&helper->rules, rule->value));
}

void rules_read_flag(struct helper *helper, const char *flag, const char *value)
{
	if (*value == '/')
		read_other(helper, flag, value);
	else
		mentions_note(helper, flag, "", document_read(flag, value, UNREPORTED));
}
