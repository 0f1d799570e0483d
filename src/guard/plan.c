#include "guard/plan.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "copy/plan.h"
#include "git/repository.h"
#include "plan/plan.h"
#include "plan/resolve.h"
#include "store/store.h"

#define ORIGIN "the guard"
#define INSIDE "/run/dev-sandbox/git"

const char *guard_relative(const struct host *host, const char *path)
{
	const char *below = path_below(path, host->project);

	return below ? below : path;
}

char *guard_own_directory(const char *git_dir)
{
	return text_format("own/%016" PRIx64, text_hash(git_dir));
}

char *guard_own_hooks(const struct host *host, const char *git_dir)
{
	auto_free char *own = guard_own_directory(git_dir);
	auto_free char *name = text_format(GUARD_DIRECTORY "/%s/hooks", own);

	return store_path(host, name);
}

static void add_rule(struct plan *plan, enum guard_rule_kind kind, const char *text)
{
	list_each (rule, &plan->guard->rules)
		if (rule->kind == kind && text_equal(rule->text, text))
			return;
	list_add(&plan->guard->rules, (struct guard_rule){ kind, text });
}

static int add_patterns(struct plan *plan, const struct settings *settings, enum key_id key,
			enum guard_rule_kind kind, struct error *err)
{
	settings_each (setting, settings, key) {
		auto_free char *framed = text_format("/%s/", setting->value);
		/* Without "./" before it or "/" after it. */
		const char *pattern = path_absolute("/", setting->value) + 1;

		if (!*pattern || strchr("/~", *setting->value) || strstr(framed, "/../") ||
		    strstr(pattern, "**"))
			return error_set(
				err,
				"%s: '%s' is looked for in every directory, so write it as a "
				"relative path without '..' or '**', such as .vscode/tasks.json",
				setting->origin, setting->value);
		add_rule(plan, kind, pattern);
	}
	return 0;
}

static bool is_a(mode_t type, const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

/* Every path inside at which the sandbox could write the host's `path`. */
static strings writable_at(const struct plan *plan, const char *path)
{
	strings places = { 0 };

	list_each (cover, &plan->covers)
		if (path_below(path, cover->path))
			return places;
	list_each (mount, &plan->mounts) {
		const char *rest = mount->source && mount_is_writable(mount)
					   ? path_below(path, mount->source)
					   : NULL;
		char *place = rest ? path_join(mount->target, rest) : NULL;

		if (place && mount_find(&plan->mounts, place) == mount)
			list_add(&places, place);
	}
	return places;
}

/* Puts `row` over the host's `path`, wherever that is writable. False if it is so nowhere. */
static bool cover(struct plan *plan, const char *path, struct mount row)
{
	strings places = writable_at(plan, path);

	row.origin = ORIGIN;
	list_each (place, &places) {
		row.target = *place;
		plan_add(plan, row);
	}
	return places.count;
}

static void freeze(struct plan *plan, const char *directory, const char *name)
{
	char *path = path_join(directory, name);

	if (is_a(S_IFREG, path))
		cover(plan, path, (struct mount){ MOUNT_READ_ONLY, .source = path, .file = true });
}

static bool shares_part_of(const struct plan *plan, const char *path)
{
	list_each (mount, &plan->mounts) {
		const char *rest = mount->source ? path_below(mount->source, path) : NULL;

		if (rest && *rest)
			return true;
	}
	return false;
}

/*
 * Git replaces its config by renaming, which a mount on the file would refuse. It follows a link
 * there, though, and does its renaming beside the target. What does not exist is not covered,
 * since that would take a placeholder.
 */
static void give_own_copies(struct plan *plan, const char *git_dir)
{
	const char *relative = guard_relative(plan->host, git_dir);
	auto_free char *hooks = path_join(git_dir, "hooks"), *config = path_join(git_dir, "config");
	auto_free char *own = guard_own_directory(relative);
	struct mount copies = { MOUNT_STATE, text_format(INSIDE "/%s", own),
				guard_own_hooks(plan->host, relative), .origin = ORIGIN };
	bool own_hooks =
		is_a(S_IFDIR, hooks) && !shares_part_of(plan, hooks) && cover(plan, hooks, copies);
	struct mount link = { MOUNT_LINK, .content = path_join(own_hooks ? "hooks" : copies.target,
							       GUARD_OWN_CONFIG) };

	if (own_hooks)
		add_rule(plan, RULE_OWN_HOOKS, relative);
	if (!is_a(S_IFREG, config) || !cover(plan, config, link))
		return;
	add_rule(plan, RULE_OWN_CONFIG, relative);
	if (!own_hooks)
		plan_add(plan, copies);
}

struct shields {
	const struct plan *plan;
	mount_list rows;
};

static void shield(const char *git_dir, void *context)
{
	struct shields *shields = context;
	auto_free char *back = path_join(git_dir, "gitdir");
	const char *gitfile = strstr(back, "/worktrees/") ? repository_follow(back) : NULL;
	const struct mount *around = gitfile ? mount_find(&shields->plan->mounts, gitfile) : NULL;

	if (!gitfile || !text_ends_with(gitfile, "/.git") ||
	    (around && text_equal(around->shows, around->target)))
		return;

	strings places = writable_at(shields->plan, back);

	list_each (place, &places)
		list_add(&shields->rows,
			 (struct mount){ MOUNT_FILE, *place, .content = text_format("%s\n", *place),
					 .origin = ORIGIN });
}

mount_list guard_shields(const struct plan *plan, const char *common_dir)
{
	struct shields shields = { plan };

	repository_walk(common_dir, shield, &shields);
	return shields.rows;
}

static void share_metadata(struct plan *plan, const struct repository *repository)
{
	const char *common_dir = repository->common_dir;
	const struct mount *around = mount_find(&plan->mounts, common_dir);

	if (path_below(common_dir, plan->host->project) ||
	    (around && text_equal(around->source, common_dir)))
		return;
	if (!repository_points_back(plan->host, repository)) {
		plan_skip(plan, common_dir,
			  "it does not point back at the project; 'git worktree repair' mends a "
			  "moved worktree, and --rw shares any other",
			  ORIGIN);
		return;
	}

	bool writable = writable_at(plan, repository->work_tree).count;

	plan_add(plan, (struct mount){ writable ? MOUNT_WRITABLE : MOUNT_READ_ONLY, common_dir,
				       common_dir, .origin = "the project's git directory" });
}

static void guard_repository(struct plan *plan, const struct repository *repository)
{
	const char *common_dir = repository->common_dir;

	if (!path_below(common_dir, plan->host->project) && writable_at(plan, common_dir).count)
		add_rule(plan, RULE_OUTSIDE, common_dir);
	/* A repository that is already covered is writable nowhere, and so gets no more rows. */
	give_own_copies(plan, common_dir);
	if (repository->work_tree &&
	    !text_equal(path_below(common_dir, repository->work_tree), ".git"))
		freeze(plan, repository->work_tree, ".git");
	if (repository->git_dir != common_dir) {
		freeze(plan, repository->git_dir, "commondir");
		freeze(plan, repository->git_dir, "gitdir");
	}
}

int plan_guard(struct plan *plan, const struct settings *settings, struct error *err)
{
	if (add_patterns(plan, settings, KEY_GUARD_PATH, RULE_PATH, err) < 0 ||
	    add_patterns(plan, settings, KEY_GUARD_GIT, RULE_GIT, err) < 0 ||
	    add_patterns(plan, settings, KEY_GUARD_PACKAGES, RULE_PACKAGES, err) < 0)
		return -1;
	settings_each (setting, settings, KEY_GUARD_SKIP)
		add_rule(plan, RULE_SKIP,
			 guard_relative(plan->host, resolve_path(setting->value).path));
	if (plan->copy->enabled)
		return 0;
	plan->guard->enabled = !settings_flag(settings, KEY_NO_GUARD);

	repository_list repositories = repository_find(plan->host);

	list_each (repository, &repositories)
		share_metadata(plan, repository);
	list_each (repository, &repositories) {
		mount_list shields = guard_shields(plan, repository->common_dir);

		list_each (row, &shields)
			plan_add(plan, *row);
		if (plan->guard->enabled)
			guard_repository(plan, repository);
	}
	return 0;
}
