#include "guard/learn.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "guard/gitconfig.h"
#include "guard/pattern.h"
#include "guard/plan.h"
#include "guard/scan.h"
#include "plan/resolve.h"

#define EVERY_REPOSITORY "/"

enum {
	/* Git's own limit. */
	INCLUDES_DEPTH_MAX = 10
};

static void add_lesson(struct snapshot *baseline, enum lesson tag, const char *path,
		       const char *text)
{
	list_each (lesson, &baseline->lessons)
		if (lesson->tag == (int)tag && text_equal(lesson->path, path) &&
		    text_equal(lesson->content, text))
			return;
	list_add(&baseline->lessons, entry_of_text((int)tag, path, text));
}

static void read_source(const struct site *site, struct snapshot *baseline, const char *path,
			const char *owner, int depth);

/* Every value counts, also one that another overrides or whose condition does not hold. */
static void read_config(const struct site *site, struct snapshot *baseline, const char *path,
			const struct guard_entry *file, const char *owner, int depth)
{
	pair_list pairs;

	if (!file || depth > INCLUDES_DEPTH_MAX ||
	    (!strcasestr(file->content, "hookspath") && !strcasestr(file->content, "include")) ||
	    !gitconfig_parse(site, file, &pairs))
		return;
	list_each (pair, &pairs) {
		const char *value = host_expand_home(site->host, pair->value);
		auto_free char *directory = path_parent(path);

		if (*value && text_equal(pair->key, "core.hookspath"))
			add_lesson(baseline, LESSON_HOOKS, owner, value);
		if (pattern_among("include*.path", pair->key, 0))
			read_source(site, baseline,
				    *value == '/' ? value : path_join(directory, value), owner,
				    depth + 1);
	}
}

static void read_source(const struct site *site, struct snapshot *baseline, const char *path,
			const char *owner, int depth)
{
	struct resolved resolved = resolve_path(path);
	bool within = scan_reaches(site->host, baseline, resolved.path), by_way = within;
	struct guard_entry file;

	list_each (link, &resolved.links)
		by_way |= scan_reaches(site->host, baseline, link->target);
	if (by_way)
		add_lesson(baseline, LESSON_INCLUDE, path, "");
	if (within) {
		read_config(
			site, baseline, path,
			entries_find(&baseline->files, guard_relative(site->host, resolved.path)),
			owner, depth);
		return;
	}
	add_lesson(baseline, LESSON_SOURCE, path, entry_stamp(path));
	if (entry_read(AT_FDCWD, resolved.path, SNAPSHOT_FILE_MAX, &file))
		read_config(site, baseline, path, &file, owner, depth);
}

static void read_users_configs(const struct site *site, struct snapshot *baseline)
{
	auto_free char *config_home = path_parent(site->host->config_dir);
	const char *paths[] = { "/etc/gitconfig", path_join(site->host->home, ".gitconfig"),
				path_join(config_home, "git/config"), getenv("GIT_CONFIG_SYSTEM"),
				getenv("GIT_CONFIG_GLOBAL") };

	for (size_t i = 0; i < COUNT(paths); i++)
		if (paths[i] && *paths[i] == '/')
			read_source(site, baseline, paths[i], EVERY_REPOSITORY, 0);
}

static const char *last_value(const pair_list *pairs, const char *key)
{
	strings values = gitconfig_values(pairs, key);

	return values.count ? values.items[values.count - 1] : NULL;
}

/* Git takes this from `config` alone, and ignores it there if no version is given. */
static bool uses_sha256(const struct site *site, const char *path, const struct guard_entry *file)
{
	struct guard_entry target;
	pair_list pairs;

	if (S_ISLNK(file->mode) &&
	    entry_read(AT_FDCWD, resolve_path(path).path, SNAPSHOT_FILE_MAX, &target))
		file = &target;
	return strcasestr(file->content, "objectformat") && gitconfig_parse(site, file, &pairs) &&
	       last_value(&pairs, "core.repositoryformatversion") &&
	       text_equal(last_value(&pairs, "extensions.objectformat"), "sha256");
}

void learn(const struct site *site, struct snapshot *baseline)
{
	baseline->lessons = (entry_list){ 0 };
	read_users_configs(site, baseline);
	list_each (file, &baseline->files) {
		const char *name = path_name(file->path);

		if (file->tag != ROLE_CONFIG && !S_ISLNK(file->mode))
			continue;
		if (!pattern_among("config|config.worktree", name, FNM_CASEFOLD))
			continue;

		char *path = site_path(site, file->path), *owner = entry_directory(file->path);

		if (text_equal(name, "config") && uses_sha256(site, path, file))
			add_lesson(baseline, LESSON_SHA256, owner, "");
		if (S_ISLNK(file->mode))
			read_source(site, baseline, path, owner, 0);
		else
			read_config(site, baseline, path, file, owner, 0);
	}
}
