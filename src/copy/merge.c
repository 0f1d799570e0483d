#include "copy/merge.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/progress.h"
#include "copy/scratch.h"

void merge_conflict(struct merge *merge, const char *path, const char *reason)
{
	list_add(&merge->conflicts, (struct conflict){ path, reason });
}

static int find(const struct merge *merge, const char *path, struct version *current,
		struct error *err)
{
	if (version_find(merge->copy->real.root_fd, path, current) < 0)
		return error_errno(err, "cannot look at %s in the project", path);
	return 0;
}

int merge_current(const struct merge *merge, const char *path, struct version *current,
		  struct error *err)
{
	if (find(merge, path, current, err) < 0)
		return -1;
	if (S_ISDIR(current->mode))
		*current = (struct version){ 0 };
	return 0;
}

/* Each permission that the change touches is set its way; the others stay. */
static mode_t merge_modes(const struct change *change, mode_t current)
{
	mode_t touched = change->before.mode ^ change->after.mode;

	return (current & ~touched) | (change->after.mode & touched);
}

static const char *clash(const struct change *change, const struct version *current)
{
	if (change->contested)
		return "ignored, and changed in the project meanwhile";
	if (!change->before.mode)
		return "added on both sides";
	if (!change->after.mode)
		return "to be deleted, but changed in the project";
	return current->mode ? "changed on both sides" : "to be changed, but gone from the project";
}

int merge_file(struct merge *merge, const struct change *change, const struct version *current,
	       struct version *merged, struct error *err)
{
	const struct version *before = &change->before, *after = &change->after;
	int unchanged = change->contested ? 0 : version_same_content(current, before);
	int agreed = unchanged ? 0 : version_same_content(current, after), result = 1;
	bool all_files = S_ISREG(before->mode) && S_ISREG(current->mode) && S_ISREG(after->mode);
	int mode_only = all_files && !unchanged && !agreed && !change->contested
				? version_same_content(before, after)
				: 0;

	if (unchanged < 0 || agreed < 0 || mode_only < 0)
		return error_errno(err, "cannot compare %s with the project's", change->path);
	*merged = mode_only ? *current : *after;
	if (!unchanged && !agreed && !mode_only)
		result = all_files && !change->contested
				 ? scratch_merge(merge->copy, before, current, after, merged, err)
				 : 0;
	if (result < 0)
		return error_context(err, "cannot merge %s", change->path);
	if (result == 0)
		merge_conflict(merge, change->path, clash(change, current));
	if (all_files)
		merged->mode = merge_modes(change, current->mode);
	return result;
}

static int add_file(struct merge *merge, const struct change *change, struct error *err)
{
	struct version current, merged;
	int result = merge_current(merge, change->path, &current, err) < 0
			     ? -1
			     : merge_file(merge, change, &current, &merged, err);

	if (result <= 0)
		return result;
	if (version_equal(&current, &merged) != 1)
		list_add(&merge->steps, (struct change){ change->path, current, merged });
	return 0;
}

/* Directories never conflict by themselves. */
static int add_directory(struct merge *merge, const struct change *change, struct error *err)
{
	struct version current, merged = change->after;

	if (find(merge, change->path, &current, err) < 0)
		return -1;
	if (!S_ISDIR(current.mode))
		current = (struct version){ 0 };
	if (current.mode && merged.mode)
		merged.mode =
			change->before.mode ? merge_modes(change, current.mode) : current.mode;
	if (current.mode != merged.mode && (current.mode || !change->before.mode))
		list_add(&merge->steps, (struct change){ change->path, current, merged });
	return 0;
}

static bool will_go(const struct merge *merge, const char *path, bool directory)
{
	const struct change *step = changes_find(&merge->steps, path, directory);

	return step && !step->after.mode;
}

static bool will_be_empty(const struct merge *merge, const char *directory)
{
	child_list children;
	bool empty = side_list(&merge->copy->real, directory, SIZE_MAX, &children) == 0;

	list_each (child, &children)
		empty = empty && will_go(merge, child->path, S_ISDIR(child->status.st_mode));
	free(children.items);
	return empty;
}

/* A directory stays for the sake of what is left in it: the user's files, or ignored ones. */
static void keep_occupied(struct merge *merge)
{
	change_list *steps = &merge->steps;
	size_t kept = 0;

	for (size_t i = steps->count; i-- > 0;) {
		struct change *step = &steps->items[i];

		if (S_ISDIR(step->before.mode) && !step->after.mode &&
		    !will_be_empty(merge, step->path))
			step->after = step->before;
	}
	list_each (step, steps)
		if (!change_is_directory(step) || step->before.mode != step->after.mode)
			steps->items[kept++] = *step;
	steps->count = kept;
}

/* Sees that `path` can be created, and adds to `parents` the directories that this needs. */
static int make_way(struct merge *merge, const char *path, bool directory, change_list *parents,
		    struct error *err)
{
	struct version current;

	if (find(merge, path, &current, err) < 0)
		return -1;
	if (current.mode && !will_go(merge, path, !directory))
		merge_conflict(merge, path,
			       directory
				       ? "to be a directory, but a file or link in the project"
				       : "to be a file, but a directory with files in the project");
	if (current.mode || !strchr(path, '/'))
		return 0;

	char *parent = path_parent(path);

	if (changes_find(&merge->steps, parent, true) || changes_find(parents, parent, true))
		return 0;
	if (find(merge, parent, &current, err) < 0)
		return -1;
	if (S_ISDIR(current.mode))
		return 0;
	if (make_way(merge, parent, true, parents, err) < 0)
		return -1;

	const struct entry *entry = vault_find(&merge->copy->base, parent);
	mode_t mode = entry && S_ISDIR(entry->version.mode) ? entry->version.mode : S_IFDIR | 0755;

	list_add(parents, (struct change){ parent, .after.mode = mode });
	return 0;
}

int merge_changes(struct merge *merge, const change_list *changes, struct error *err)
{
	change_list parents = { 0 };

	progress_begin("merging");
	list_each (change, changes) {
		progress_step();
		if (change_is_directory(change) ? add_directory(merge, change, err) < 0
						: add_file(merge, change, err) < 0)
			return -1;
	}
	keep_occupied(merge);
	list_each (step, &merge->steps)
		if (!step->before.mode &&
		    make_way(merge, step->path, change_is_directory(step), &parents, err) < 0)
			return -1;
	list_append(&merge->steps, &parents);
	free(parents.items);
	changes_sort(&merge->steps);
	return 0;
}

int merge_check_fresh(const struct merge *merge, struct error *err)
{
	list_each (step, &merge->steps) {
		struct stat status;

		if (file_status(merge->copy->real.root_fd, step->path, &status) < 0 ||
		    S_ISDIR(status.st_mode))
			continue;

		int64_t changed_ns = clock_ns(status.st_ctim);

		/* A time in the future is only a file server's clock. */
		if (changed_ns > merge->started_ns && changed_ns <= clock_now_ns())
			return error_set(err,
					 "%s was saved just now, so nothing was changed; try again",
					 step->path);
	}
	return 0;
}
