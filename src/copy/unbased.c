#include "copy/unbased.h"

#include "base/file.h"
#include "copy/layer.h"
#include "copy/progress.h"

int unbased_add(const struct copy *copy, const char *path, const struct version *now,
		change_list *changes, struct error *err)
{
	size_t first = changes->count;
	struct version before;
	struct stat status;
	int equal = version_find(copy->real.root_fd, path, &before) < 0
			    ? -1
			    : version_equal(&before, now);

	if (equal < 0)
		return error_errno(err, "cannot compare %s with the project's", path);
	if (equal || (before.mode && !S_ISDIR(before.mode) && !version_has_content(&before)))
		return 0;
	changes_add(changes, path, before, *now);
	changes->items[first].contested =
		version_has_content(&before) &&
		(file_status(copy->real.root_fd, path, &status) < 0 ||
		 version_time_ns(status.st_ctim) > copy->record.created_ns);
	return 0;
}

struct layer_walk {
	const struct copy *copy;
	const struct layer *layer;
	const struct side *upper;
	change_list *changes;
	struct error *err;
};

static bool is_off_limits(const struct layer_walk *walk, const char *name, const char *path)
{
	return side_is_git(name) || record_excludes(&walk->copy->record, path);
}

/* Deletes what the project has in `directory`, apart from the names in `kept`. */
static int add_removals(const struct layer_walk *walk, const char *directory,
			const child_list *kept)
{
	child_list children;

	side_list(&walk->copy->real, directory, SIZE_MAX, &children);
	list_each (child, &children) {
		if (side_child(kept, child->name) || is_off_limits(walk, child->name, child->path))
			continue;
		if (unbased_add(walk->copy, child->path, &(struct version){ 0 }, walk->changes,
				walk->err) < 0 ||
		    (S_ISDIR(child->status.st_mode) &&
		     add_removals(walk, child->path, &(child_list){ 0 }) < 0))
			return -1;
	}
	free(children.items);
	return 0;
}

static int add_upper(const struct layer_walk *walk, const char *directory, bool opaque)
{
	auto_free char *real = side_join(walk->layer->source, directory);
	int upper_fd = walk->upper->root_fd;
	child_list children;

	if (side_list(walk->upper, directory, SIZE_MAX, &children) < 0)
		return error_errno(walk->err, "cannot read the directory %.200s/", real);
	opaque = opaque || layer_is_opaque(upper_fd, directory);
	if (opaque && add_removals(walk, real, &children) < 0)
		return -1;
	list_each (child, &children) {
		struct version now = version_of(upper_fd, child->path, &child->status);
		const char *path = side_join(real, child->name);

		progress_step();
		if (is_off_limits(walk, child->name, path))
			continue;
		/* A whiteout, or a FIFO or the like in place of what was there. */
		if (!S_ISDIR(now.mode) && !version_has_content(&now))
			now = (struct version){ 0 };
		if (unbased_add(walk->copy, path, &now, walk->changes, walk->err) < 0 ||
		    (S_ISDIR(now.mode) ? add_upper(walk, child->path, opaque)
				       : add_removals(walk, path, &(child_list){ 0 })) < 0)
			return -1;
	}
	free(children.items);
	return 0;
}

int unbased_add_layer(const struct copy *copy, const struct layer *layer, const struct side *upper,
		      change_list *changes, struct error *err)
{
	return add_upper(&(struct layer_walk){ copy, layer, upper, changes, err }, "", false);
}
