#include "agent/shares.h"

#include <string.h>

#include "base/path.h"
#include "plan/paths.h"
#include "plan/resolve.h"

static bool any_is_in(const strings *paths, const char *directory)
{
	list_each (path, paths)
		if (path_below(*path, directory))
			return true;
	return false;
}

/* Each match by itself, so that the agent can install more beside them. */
static void note_matches(struct helper *helper, const struct setting *rule)
{
	const char *pattern = rule->value, *wild = pattern + strcspn(pattern, "*?[");
	const char *rest = (const char *)memrchr(pattern, '/', (size_t)(wild - pattern)) + 1;
	const char *inside = text_slice(pattern, (size_t)(rest - 1 - pattern));
	const char *outside = job_host_path(&helper->rules, inside);
	strings names = text_split(rest, "/"), paths = { 0 };

	list_add(&paths, outside);
	list_each (name, &names) {
		strings directories = paths;

		paths = (strings){ 0 };
		list_each (directory, &directories) {
			derived_depend(&helper->derived, *directory);
			paths_match(*directory, *name, &paths);
		}
	}
	list_each (path, &paths) {
		const char *real = resolve_path(*path).path;

		if (!any_is_in(&helper->foreign_trees, real) || any_is_in(&helper->own_trees, real))
			helper_note(helper, "share", rule->origin,
				    path_join(inside, path_below(*path, outside)), *path);
	}
}

/* Settings name the agent's files by their paths on the host, so those must lead to them. */
static void note_link(struct helper *helper, const struct setting *moved)
{
	const char *project = helper->host->project;

	derived_depend(&helper->derived, moved->value);

	struct resolved resolved = resolve_path(moved->value);

	if (!resolved.failure && !resolved.file && !path_below(moved->second, moved->value) &&
	    !path_below(moved->value, moved->second) && !path_below(project, resolved.path) &&
	    !path_below(resolved.path, project))
		helper_note(helper, "link", moved->origin, moved->value, moved->second);
}

void shares_find(struct helper *helper)
{
	settings_each (rule, &helper->rules, KEY_AGENT_MOVED)
		note_link(helper, rule);
	settings_each (rule, &helper->rules, KEY_AGENT_SHARE)
		note_matches(helper, rule);
}
