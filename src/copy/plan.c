#include "copy/plan.h"

#include <ctype.h>
#include <string.h>

#include "base/path.h"
#include "git/repository.h"
#include "plan/env.h"
#include "store/store.h"

#define ORIGIN "the copy"

enum {
	NAME_LENGTH_MAX = 64
};

bool plan_copy_is_name(const char *name)
{
	for (const char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && (at == name || !strchr("-_", *at)))
			return false;
	return *name && strlen(name) <= NAME_LENGTH_MAX;
}

/* No row may lead round the copy to the real `directory`. */
static int replace(struct plan *plan, const char *directory, struct error *err)
{
	mount_list *mounts = &plan->mounts;
	size_t kept = 0;

	list_each (mount, mounts) {
		bool writes =
			mount->kind != MOUNT_STATE && mount->source && mount_is_writable(mount);
		bool within = writes && path_below(mount->source, directory);

		if ((within || (writes && path_below(directory, mount->source))) &&
		    strcmp(mount->source, mount->target) != 0)
			return error_set(
				err,
				"%s: the real project could be changed through %s, which --copy rules out; "
				"share %s read-only, or at its own path",
				mount->origin, mount->target, mount->source);
		if (!within)
			mounts->items[kept++] = *mount;
	}
	mounts->count = kept;
	plan_add(plan,
		 (struct mount){ MOUNT_STATE, directory, .shows = directory, .origin = ORIGIN });
	return 0;
}

const char *plan_copy_outside(const struct host *host)
{
	repository_list found = repository_find(host);
	const struct repository *own = found.items;

	if (!found.count || !text_equal(own->work_tree, host->project) ||
	    path_below(own->common_dir, host->project) || !repository_points_back(host, own))
		return NULL;
	return own->common_dir;
}

void plan_copy_name(struct plan *plan, const char *name)
{
	list_each (mount, &plan->mounts) {
		if (mount->kind != MOUNT_STATE || !text_equal(mount->origin, ORIGIN))
			continue;

		bool project = text_equal(mount->shows, plan->host->project);
		auto_free char *path = text_format("copies/%s/%s", name, project ? "tree" : "git");

		mount->source = store_path(plan->host, path);
	}
}

int plan_copy(struct plan *plan, const struct settings *settings, struct error *err)
{
	struct copy_plan *copy = plan->copy;

	copy->name = settings_text(settings, KEY_COPY_NAME, NULL);
	copy->enabled = copy->name || settings_flag(settings, KEY_COPY);
	copy->overlays = !text_equal(settings_text(settings, KEY_COPY_IGNORED, NULL), "copy");
	if (!copy->enabled)
		return 0;
	if (copy->name && !plan_copy_is_name(copy->name))
		return error_set(
			err,
			"--copy-name: '%s' will not do; use up to %d letters, digits, - and _, "
			"starting with a letter or digit",
			copy->name, NAME_LENGTH_MAX);
	copy->outside = plan_copy_outside(plan->host);
	if (replace(plan, plan->host->project, err) < 0 ||
	    (copy->outside && replace(plan, copy->outside, err) < 0))
		return -1;
	/* Or git would not find the repository from within an overlay, such as build/. */
	if (copy->overlays)
		plan_setenv(plan, "GIT_DISCOVERY_ACROSS_FILESYSTEM", "1", ORIGIN);
	plan_copy_name(plan, copy->name ? copy->name : "NEW");
	return 0;
}
