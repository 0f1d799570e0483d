#include "copy/plan.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "copy/copies.h"
#include "copy/record.h"
#include "plan/env.h"
#include "snapshot/extent.h"

#define ORIGIN "the copy"

/* No row may lead round the copy to the real `directory`. */
static int replace(struct plan *plan, const char *directory, const char *source, struct error *err)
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
	plan_add(plan, (struct mount){ MOUNT_STATE, directory, source, .shows = directory,
				       .origin = ORIGIN });
	return 0;
}

static bool is_directory(const char *path)
{
	auto_close int fd = file_open(AT_FDCWD, path, O_PATH | O_DIRECTORY);

	return fd >= 0;
}

static void add_layer(struct plan *plan, struct mount row)
{
	const struct mount *around = mount_find(&plan->mounts, row.target);

	/* It may have been made private since the copy was made. */
	if (!around || around->kind != MOUNT_STATE || !around->shows)
		return;
	/* If the user has removed the real one, what the sandbox wrote is all that is left. */
	if (!is_directory(row.source)) {
		row.source = path_join(row.layer, LAYER_EMPTY);
		row.shows = row.target;
	}
	plan->copy->overlaid = true;
	plan_add(plan, row);
}

static void add_history(struct plan *plan, const char *target, const char *source)
{
	struct mount row = { MOUNT_READ_ONLY, target, source, .origin = "the history of the copy" };

	/* The state is hidden wherever a row shows it, and git warns of a missing alternate. */
	if (!is_directory(source))
		row = (struct mount){ MOUNT_DIRECTORY, target, .origin = row.origin };
	else if (path_below(source, plan->host->state_dir))
		row = (struct mount){ MOUNT_STATE, target, source, .read_only = true,
				      .origin = row.origin };
	plan_add(plan, row);
}

/* Adds nothing for a copy that is still to be made. */
static int add_recorded_rows(struct plan *plan, const char *path, struct error *err)
{
	const char *project = plan->host->project;
	auto_close int fd = file_open(AT_FDCWD, path_join(path, COPY_RECORD), O_RDONLY);
	struct record record;

	if (fd < 0)
		return 0;
	if (record_read(fd, &record, err) < 0)
		return error_context(err, "cannot use the copy in %s", path);
	if (!text_equal(record.outside, plan->copy->outside))
		return error_set(
			err,
			"the project's repository has moved since the copy %s was made; apply or discard it",
			plan->copy->name);
	for (size_t i = 0; i < record.layers.count; i++)
		if (*record.layers.items[i].place)
			add_layer(plan, record_overlay(&record, &record.layers.items[i], i, project,
						       path));
	for (size_t i = 0; i < record.repositories.count; i++) {
		add_history(
			plan, text_format(COPY_OBJECTS_INSIDE, i),
			path_join(path_absolute(project, record.repositories.items[i]), "objects"));
		add_history(plan, text_format(COPY_HISTORY_INSIDE, i),
			    text_format("%s/" COPY_HISTORY "/%zu", path, i));
	}
	return 0;
}

int plan_copy(struct plan *plan, const struct settings *settings, struct error *err)
{
	struct copy_plan *copy = plan->copy;

	copy->name = settings_text(settings, KEY_COPY_NAME, NULL);
	copy->enabled = copy->name || settings_flag(settings, KEY_COPY);
	copy->overlays = !text_equal(settings_text(settings, KEY_COPY_IGNORED, NULL), "copy");
	if (!copy->enabled)
		return 0;
	if (copy->name && !record_is_name(copy->name))
		return error_set(
			err,
			"--copy-name: '%s' will not do; use up to %d letters, digits, - and _, "
			"starting with a letter or digit",
			copy->name, COPY_NAME_LENGTH_MAX);
	copy->outside = extent_outside(plan->host);

	const char *path =
		store_path(plan->host, path_join(COPIES, copy->name ? copy->name : "NEW"));

	if (replace(plan, plan->host->project, path_join(path, COPY_TREE), err) < 0 ||
	    (copy->outside && replace(plan, copy->outside, path_join(path, COPY_GIT), err) < 0))
		return -1;
	/* Or git would not find the repository from within an overlay, such as build/. */
	if (copy->overlays)
		plan_setenv(plan, "GIT_DISCOVERY_ACROSS_FILESYSTEM", "1", ORIGIN);
	return copy->name ? add_recorded_rows(plan, path, err) : 0;
}
