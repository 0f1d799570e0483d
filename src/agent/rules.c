#include "agent/rules.h"

#include <string.h>

#include "agent/document.h"
#include "agent/files.h"
#include "agent/stamp.h"
#include "base/path.h"
#include "net/destination.h"
#include "plan/resolve.h"

#define PROJECT_KEY "{project}"

bool rules_concern_content(const struct setting *rule)
{
	return rule->key != KEY_AGENT_COPY && rule->key != KEY_AGENT_CREDENTIALS;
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
 * In a table of lists, an element is another project's if its `field` says so. If it has `files`,
 * the launcher is told whose those are.
 */
static void keep_own_elements(struct work *work, json_t *table, const char *field,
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
			bool own =
				!owner || (*owner == '/' && path_below(owner, work->host.project));

			if (path)
				list_add(&work->stamp, stamp_note(own ? "own" : "foreign",
								  resolve_path(path).path));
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

static int lay_over(struct work *work, const struct setting *rule, json_t *tree, struct error *err)
{
	json_auto_t *over = NULL;

	if (*rule->second == '/') {
		list_add(&work->stamp, stamp_entry(rule->second));

		const char *source = files_resolve(&work->host, rule->second);

		if (!source)
			return 0;
		over = load(rule->value, source, err);
	} else if (!(over = document_read(rule->value, rule->second, err))) {
		struct error fault = *err;

		error_set(err, "cannot read the settings to merge:%s", strchr(fault.text, ' '));
	}
	if (!over)
		return error_context(err, "%s", rule->origin);
	name_project(over, work->host.project);
	json_object_update_recursive(tree, over);
	return 0;
}

static void take_note(struct work *work, const struct setting *rule, const char *source,
		      const char *text)
{
	struct destination destination;

	/* Anything else that is wrong with the settings is for the agent to report. */
	if (!text || !*text ||
	    (rule->key == KEY_AGENT_ENDPOINT &&
	     destination_parse_url(text, &destination, NULL, UNREPORTED) < 0))
		return;
	if (rule->key == KEY_AGENT_LOGGED_IN)
		list_add(&work->stamp, stamp_note("logged-in", "yes"));
	else if (source && files_in_project(&work->host, source))
		say("a sandbox could have written %s, so %s in it opens nothing; use %s", source,
		    rule->second, rule->key == KEY_AGENT_ENDPOINT ? "--allow" : "--env");
	else
		list_add(&work->stamp, stamp_note(keys[rule->key].name, text));
}

static void apply_to_keys(struct work *work, const struct setting *rule, const char *source,
			  json_t *tree)
{
	/* KEY[:FIELD[:FIELD]] */
	strings parts = text_split(rule->second, ":");
	json_auto_t *found = parts.count ? document_select(tree, *parts.items) : NULL;
	json_t *value;
	size_t index;

	json_array_foreach (found, index, value) {
		if (rule->key == KEY_AGENT_ANONYMOUS)
			remove_credentials(value);
		else if (rule->key == KEY_AGENT_PER_PROJECT && parts.count > 1)
			keep_own_elements(work, value, parts.items[1], parts.items[2]);
		else if (rule->key == KEY_AGENT_PER_PROJECT)
			keep_own_entries(value, work->host.project);
		else
			take_note(work, rule, source, document_text(rule->value, value));
	}
}

int rules_apply(struct work *work, const char *path, const char *source, struct buffer *content,
		struct error *err)
{
	json_t *tree = load(path, source, err);
	const char *writer = source;

	if (!tree)
		return -1;
	settings_each (rule, &work->rules, KEY_AGENT_MERGE) {
		if (!text_equal(rule->value, path))
			continue;
		if (lay_over(work, rule, tree, err) < 0)
			return -1;

		const char *file =
			*rule->second == '/' ? files_resolve(&work->host, rule->second) : NULL;

		if (file && files_in_project(&work->host, file))
			writer = file;
	}
	list_each (rule, &work->rules.all)
		if (rules_concern_content(rule) && rule->key != KEY_AGENT_MERGE &&
		    text_equal(rule->value, path))
			apply_to_keys(work, rule, writer, tree);
	if (source || json_object_size(tree))
		*content = document_write(path, tree);
	return 0;
}
