#include "copy/unbased.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "copy/layer.h"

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
	changes->items[first].contested = version_has_content(&before) &&
					  (file_status(copy->real.root_fd, path, &status) < 0 ||
					   clock_ns(status.st_ctim) > copy->record.created_ns);
	return 0;
}

static struct version in_tree(const struct copy *copy, const char *path)
{
	struct version version;

	version_find(copy->tree.root_fd, path, &version);
	return version;
}

/* Whiteouts, FIFOs and their kin count as nothing. */
static bool is_something(struct version version)
{
	return S_ISDIR(version.mode) || version_has_content(&version);
}

static int add_child(const struct copy *copy, const struct child *child, const char *directory,
		     change_list *changes, struct error *err)
{
	struct version real = version_of(copy->real.root_fd, child->path, &child->status);
	const char *place = *directory ? path_join(directory, child->name) : "";
	/* What the copy has of its own there. Where nothing shows, it is as if deleted. */
	mode_t above = *place ? in_tree(copy, place).mode : S_IFCHR;

	if (!is_something(real) || side_is_git(child->name) ||
	    record_excludes(&copy->record, child->path) ||
	    (!above && text_equal(place, child->path)))
		return 0;
	if (!above && unbased_add(copy, place, &real, changes, err) < 0)
		return -1;
	if (!is_something(in_tree(copy, child->path)) &&
	    unbased_add(copy, child->path, &(struct version){ 0 }, changes, err) < 0)
		return -1;
	if (above && (!S_ISDIR(above) || layer_is_opaque(copy, place)))
		place = "";
	return S_ISDIR(real.mode) ? unbased_add_beneath(copy, child->path, place, changes, err) : 0;
}

int unbased_add_beneath(const struct copy *copy, const char *source, const char *place,
			change_list *changes, struct error *err)
{
	child_list children;
	int result = 0;

	side_list(&copy->real, source, SIZE_MAX, &children);
	list_each (child, &children)
		if (result == 0)
			result = add_child(copy, child, place, changes, err);
	free(children.items);
	return result;
}
