#include "copy/lfs.h"

#include <sha2.h>

#include "base/file.h"
#include "base/path.h"

enum {
	/* An object is objects/AB/CD/ABCD... */
	LEVELS = 2
};

static int deliver_object(const struct copy *copy, const struct child *object)
{
	const char *from = object->path, *to = object->path;
	int tree_fd = side_locate(&copy->tree, &from), real_fd = side_locate(&copy->real, &to);
	struct version version = version_of(tree_fd, from, &object->status);
	auto_close int fd = version_open(&version);
	auto_free char *source = file_fd_path(fd), *parent = path_parent(to);
	char digest[SHA256_DIGEST_STRING_LENGTH];
	struct stat status;

	if (file_status(real_fd, to, &status) == 0 ||
	    !text_equal(SHA256File(source, digest), object->name))
		return 0;

	auto_close int parent_fd = file_make_directory(real_fd, parent, 0777);

	return parent_fd < 0 ? -1 : version_replace(&version, parent_fd, object->name);
}

static int deliver_all(const struct copy *copy, const char *directory, int levels,
		       struct error *err)
{
	child_list children;

	side_list(&copy->tree, directory, SIZE_MAX, &children);
	list_each (child, &children) {
		if (levels && deliver_all(copy, child->path, levels - 1, err) < 0)
			return -1;
		if (!levels && S_ISREG(child->status.st_mode) && deliver_object(copy, child) < 0)
			return error_errno(err, "cannot write %s", child->path);
	}
	return 0;
}

int lfs_deliver(const struct copy *copy, const char *repository, struct error *err)
{
	auto_free char *objects = path_join(repository, "lfs/objects");

	return deliver_all(copy, objects, LEVELS, err);
}
