/* The rules that follow from the state of the host: see rules_load(). */
#include "guard/rules.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "git/config.h"
#include "git/repository.h"
#include "plan/resolve.h"

enum {
	INCLUDE_DEPTH_MAX = 10,
	TEXT_SIZE_MAX = 4 << 20
};

/* A link on the way can be pointed elsewhere, so it is guarded too. */
static const char *add_target(struct guard *guard, const char *spelled)
{
	struct resolved resolved = resolve_path(spelled);
	auto_free char *whole = path_absolute("/", spelled);
	const char *path =
		resolved.failure && !resolved.links.count ? take_text(&whole) : resolved.path;

	list_each (link, &resolved.links)
		if (rules_around(&guard->roots, link->target) &&
		    !rules_classify(guard, link->target).role)
			list_add(&guard->targets, link->target);
	if (!rules_around(&guard->roots, path) || strings_have(&guard->roots, path) ||
	    rules_classify(guard, path).role || rules_in_packages(guard, path))
		return NULL;
	list_add(&guard->targets, path);
	return path;
}

const char *rules_follow_link(struct guard *guard, const char *link)
{
	auto_free char *content = file_read_link(AT_FDCWD, link), *directory = path_parent(link);
	auto_free char *path = content ? path_absolute(directory, content) : NULL;

	return path ? add_target(guard, path) : NULL;
}

/* Follows every include, whatever its condition, since the sandbox can switch branches. */
static void read_config(struct guard *guard, const char *file, const char *work_tree,
			strings *hook_directories, int depth)
{
	auto_free char *text = file_read_trusted(file, TEXT_SIZE_MAX),
		       *directory = path_parent(file);
	git_entries entries = { 0 };

	if (!text || depth > INCLUDE_DEPTH_MAX)
		return;
	add_target(guard, file);
	git_config_parse(text, &entries);
	list_each (entry, &entries) {
		bool hooks = text_equal(entry->name, "core.hookspath");

		if (!hooks &&
		    !(text_after(entry->name, "include") && text_ends_with(entry->name, ".path")))
			continue;

		auto_free char *expanded = host_expand_home(guard->host, entry->value);
		const char *path = path_absolute(hooks ? work_tree : directory, expanded);

		add_target(guard, path);
		if (hooks)
			list_add(hook_directories, path);
		else
			read_config(guard, path, work_tree, hook_directories, depth + 1);
	}
	git_entries_free(&entries);
}

void rules_read_config(struct guard *guard, const char *git_dir)
{
	auto_free char *work_tree = path_parent(git_dir), *config = path_join(git_dir, "config");
	strings directories = { 0 };

	if (strings_have(&guard->roots, work_tree))
		read_config(guard, config, work_tree, &directories, 0);
	free(directories.items);
}

static void add_file(struct buffer *texts, const char *path)
{
	auto_free char *text = file_read_trusted(path, TEXT_SIZE_MAX);

	buffer_add_text(texts, text ? text : "");
}

/* Adds the text of the hooks that the host's git runs in this repository to `hooks`. */
static void read_repository(struct guard *guard, const struct repository *repository,
			    struct buffer *hooks)
{
	const struct host *host = guard->host;
	const char *global = getenv("GIT_CONFIG_GLOBAL");
	strings configs = { 0 }, directories = { 0 };

	strings_add(&configs, "/etc/gitconfig",
		    global ? global : path_join(host->home, ".gitconfig"),
		    host_movable_path(host, "XDG_CONFIG_HOME", ".config", "git/config"),
		    path_join(repository->common_dir, "config"),
		    path_join(repository->git_dir, "config.worktree"));
	list_add(&directories, path_join(repository->common_dir, "hooks"));
	list_each (config, &configs)
		read_config(guard, *config,
			    repository->work_tree ? repository->work_tree : repository->git_dir,
			    &directories, 0);
	/* Husky's hooks call those one directory up. */
	if (text_ends_with(directories.items[directories.count - 1], "/_"))
		list_add(&directories, path_parent(directories.items[directories.count - 1]));
	list_each (directory, &directories) {
		strings names = file_names_trusted(*directory);

		list_each (name, &names) {
			auto_free char *hook = path_join(*directory, *name);

			if (text_ends_with(hook, ".sample"))
				continue;
			rules_follow_link(guard, hook);
			add_file(hooks, hook);
		}
	}
}

static repository_list find_repositories(struct guard *guard, const strings *shares)
{
	repository_list all = repository_find(guard->host);

	list_add(&guard->roots, guard->host->project);
	list_each (share, shares) {
		struct host there = host_in(guard->host, *share);
		repository_list found = repository_find(&there);

		list_each (repository, &found)
			if (repository->work_tree &&
			    !rules_around(&guard->roots, repository->work_tree))
				list_add(&guard->roots, repository->work_tree);
		list_append(&all, &found);
	}
	list_each (repository, &all) {
		const char *common_dir = repository->common_dir;

		if ((rules_around(shares, common_dir) || rules_around(&guard->roots, common_dir)) &&
		    !rules_classify(guard, common_dir).in_git)
			list_add(&guard->git_dirs, common_dir);
	}
	return all;
}

/* NAME.json/KEY is the pattern NAME.json, with the key as its second word. */
static void add_rule(struct guard *guard, enum guard_rule_kind kind, const char *text)
{
	const char *key = kind == RULE_PATH ? strstr(text, ".json/") : NULL;
	struct rule rule = { kind };

	if (key)
		strings_add(&rule.words, text_slice(text, (size_t)(key - text) + strlen(".json")),
			    key + strlen(".json/"));
	else if (strchr((const char[]){ RULE_PATH, RULE_GIT, RULE_DATA, RULE_PACKAGES, RULE_SKIP,
					0 },
			(int)kind))
		list_add(&rule.words, text);
	else
		rule.words = text_split(text, " \t");
	if (rule.words.count)
		list_add(&guard->rules, rule);
}

/* `words` are FILE WORD PATTERN... */
static void add_if_mentioned(struct guard *guard, const strings *words, const struct buffer *hooks)
{
	struct buffer texts = { 0 };
	bool in_hooks = text_equal(words->items[0], "hooks");

	buffer_add_text(&texts, in_hooks && hooks->data ? hooks->data : "");
	if (!in_hooks)
		list_each (root, &guard->roots) {
			auto_free char *path = path_join(*root, words->items[0]);

			add_file(&texts, path);
		}
	for (size_t i = 2; i < words->count && strstr(texts.data, words->items[1]); i++)
		add_rule(guard, RULE_PATH, words->items[i]);
	free(texts.data);
}

/* `words` are DIR PROGRAM... */
static void add_if_installed(struct guard *guard, const strings *words)
{
	bool installed = false;

	for (size_t i = 1; i < words->count && !installed; i++) {
		const char *word = words->items[i];
		auto_free char *path = *word == '~' ? host_expand_home(guard->host, word)
						    : host_find_program(guard->host, word);

		installed = path && access(path, F_OK) == 0;
	}
	add_rule(guard, RULE_PATH, words->items[0]);
	list_each (root, &guard->roots)
		if (installed && !strings_have(&guard->git_dirs, *root))
			list_add(&guard->tool_directories, path_absolute(*root, words->items[0]));
}

void rules_load(struct guard *guard, const struct guard_plan *plan, const strings *shares)
{
	struct buffer hooks = { 0 };

	list_each (rule, &plan->rules)
		if (rule->kind != RULE_WHEN && rule->kind != RULE_TOOL)
			add_rule(guard, rule->kind, rule->text);

	repository_list repositories = find_repositories(guard, shares);

	list_each (rule, &plan->rules)
		if (rule->kind == RULE_TOOL) {
			strings words = text_split(rule->text, " \t");

			add_if_installed(guard, &words);
		}
	list_each (repository, &repositories)
		read_repository(guard, repository, &hooks);
	list_each (rule, &plan->rules)
		if (rule->kind == RULE_WHEN) {
			strings words = text_split(rule->text, " \t");

			add_if_mentioned(guard, &words, &hooks);
		}
	free(hooks.data);
}
