#include "guard/offer.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "git/repository.h"
#include "guard/decisions.h"
#include "guard/harmless.h"
#include "guard/layer.h"
#include "guard/marks.h"
#include "guard/migrate.h"
#include "guard/rules.h"
#include "guard/settings.h"
#include "guard/shelf.h"

static struct guard offering;
/* The paths that were kept pending. */
static strings kept;

static int open_with_rules(const struct host *host, const struct guard_plan *plan,
			   const strings *more, struct error *err)
{
	repository_list repositories = repository_find(host);
	struct guard_plan all = { 0 };
	strings git_dirs = { 0 };

	list_append(&all.rules, &plan->rules);
	for (size_t i = 0; more && i < more->count; i++)
		list_add(&all.rules, (struct guard_rule){ (enum guard_rule_kind)more->items[i][0],
							  more->items[i] + 1 });
	if (guard_open(host, &offering, err) < 0)
		return -1;
	list_each (repository, &repositories)
		list_add(&git_dirs, repository->common_dir);
	rules_load(&offering, &all, &git_dirs);
	return migrate_state(&offering, err);
}

static bool will_have(const change_list *steps, const char *directory, const char *name)
{
	auto_free char *path = path_join(directory, name);
	const char *relative = guard_relative(offering.host, path);

	return changes_find(steps, relative, true) || changes_find(steps, relative, false) ||
	       access(path, F_OK) == 0;
}

/* A directory beside a step's file may be a bare repository, or become one. */
static void note_bare_repositories(const change_list *steps)
{
	list_each (step, steps) {
		auto_free char *path = path_absolute(offering.host->project, step->path);
		char *hooks = strstr(path, "/hooks/");
		auto_free char *directory =
			hooks ? text_slice(path, (size_t)(hooks - path)) : path_parent(path);

		if ((hooks || text_equal(path_name(path), "config")) &&
		    !rules_classify(&offering, directory).place_length &&
		    will_have(steps, directory, "HEAD") &&
		    (will_have(steps, directory, "objects") ||
		     will_have(steps, directory, "commondir")))
			list_add(&offering.git_dirs, take_text(&directory));
	}
}

static bool passes(struct guard *guard, const char *path, const struct content *version)
{
	struct guarded guarded = rules_classify(guard, path);
	auto_content hosts = content_read(path);

	if (guarded.role == ROLE_INDEX) {
		auto_close int fd = file_in_memory(version->bytes.data, version->bytes.length);
		auto_free char *git_dir = path_parent(path);
		auto_index file = { 0 };

		return index_file_read(fd, git_dir, &file) == 0;
	}
	if (guarded.role == ROLE_CONFIG) {
		if (!hosts.mode)
			list_add(&guard->new_configs, text_copy(path));

		auto_sorted sorted =
			settings_sort(guard, path, content_text(&hosts), content_text(version));

		if (!sorted.waiting)
			return true;
	}
	if (!guarded.role &&
	    !(S_ISLNK(version->mode) && (guarded.in_git || rules_diverts(guard, path))))
		return true;
	/* History cannot vouch for it: nothing has noted which commits were made in the copy. */
	return (hosts.mode && content_same(version, &hosts)) ||
	       harmless(guard, path, version, &hosts) ||
	       decision_exists(guard, DECIDED_ACCEPTED, path, version);
}

/* Returns 1 if the step may be made. */
static int offer(struct guard *guard, const struct change *step, struct error *err)
{
	auto_free char *path = path_absolute(guard->host->project, step->path);
	mode_t mode = step->after.mode;

	if (!S_ISLNK(mode) && !(S_ISREG(mode) && rules_classify(guard, path).role))
		return 1;

	auto_free char *pending = shelf_path(guard->host, SHELF_PENDING, path);
	auto_close int fd = version_open(&step->after);

	if (fd < 0)
		return error_errno(err, "cannot read %s", step->path);

	auto_content version = content_of_fd(fd, mode), earlier = content_read(pending);

	if (passes(guard, path, &version))
		return 1;
	guard_lock(guard);

	bool saved = (!earlier.mode || content_same(&earlier, &version) ||
		      decision_reject(guard, path, pending) == 0) &&
		     content_write_fd(pending, mode, fd) == 0 &&
		     layer_note_base(guard, path) == 0 &&
		     decision_add(guard, DECIDED_WAITED, path, &version) == 0;

	shelf_remove(guard->host, SHELF_GROUP, path);
	guard_unlock(guard);
	if (!saved)
		return error_errno(err, "cannot keep %s for review", step->path);
	list_add(&kept, take_text(&path));
	return 0;
}

int guard_offer_steps(const struct host *host, const struct guard_plan *plan, const strings *more,
		      change_list *steps, struct error *err)
{
	change_list passing = { 0 };

	if (open_with_rules(host, plan, more, err) < 0)
		return -1;
	note_bare_repositories(steps);
	list_each (step, steps) {
		int passed = offer(&offering, step, err);

		if (passed < 0)
			return -1;
		if (passed)
			list_add(&passing, *step);
	}
	*steps = passing;
	return 0;
}

void guard_offer_finish(void)
{
	auto_free char *notice = kept.count ? shelf_notice(offering.host) : NULL;

	list_each (path, &kept)
		if (rules_classify(&offering, *path).role == ROLE_FILE)
			marks_add(&offering, *path);
	if (notice)
		say("%s", notice);
}
