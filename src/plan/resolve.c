#include "plan/resolve.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"

enum {
	LINKS_MAX = 40
};

/* Goes name by name, as the kernel does. */
static void walk(struct resolved *resolved, const char *path)
{
	auto_free char *pending = text_copy(path);
	char *rest = pending;

	resolved->path = text_copy("/");
	for (const char *name; (name = strsep(&rest, "/"));) {
		if (!*name)
			continue;

		auto_free char *before = resolved->path;
		struct stat status;

		resolved->path = path_absolute(before, name);
		if (resolved->failure)
			continue;
		if (lstat(resolved->path, &status) < 0) {
			resolved->failure = errno;
			continue;
		}
		resolved->file = !S_ISDIR(status.st_mode);
		if (!S_ISLNK(status.st_mode))
			continue;

		char *content = file_read_link(AT_FDCWD, resolved->path);

		if (!content || resolved->links.count == LINKS_MAX) {
			resolved->failure = content ? ELOOP : errno;
			free(content);
			continue;
		}
		list_add(&resolved->links,
			 (struct mount){ MOUNT_LINK, resolved->path, .content = content,
					 .shows = resolved->path });
		resolved->file = false;
		resolved->path = text_copy(*content == '/' ? "/" : before);
		rest = path_join(content, rest ? rest : "");
		free(pending);
		pending = rest;
	}
}

struct resolved resolve_path(const char *path)
{
	auto_close int fd = file_open(AT_FDCWD, path, O_PATH);
	struct resolved resolved = { 0 };
	struct stat status;

	if (fd < 0 && errno == ELOOP) {
		walk(&resolved, path);
		return resolved;
	}
	if (fd < 0 || fstat(fd, &status) < 0)
		resolved.failure = errno;
	else
		resolved.file = !S_ISDIR(status.st_mode);
	resolved.path = path_absolute("/", path);
	return resolved;
}

bool resolve_is_changeable(const char *path)
{
	auto_free char *parent = path_parent(path);
	struct stat status;

	if (lstat(path, &status) == 0 &&
	    (status.st_uid == geteuid() || (!S_ISLNK(status.st_mode) && access(path, W_OK) == 0)))
		return true;
	return parent[1] && resolve_is_changeable(parent);
}

const char *resolve_closed_directory(const char *path)
{
	const mode_t open_to_owner = S_IRUSR | S_IXUSR;
	struct stat status;

	for (path = resolve_path(path).path; lstat(path, &status) < 0; path = path_parent(path))
		if (errno != EACCES)
			return NULL;
	return status.st_uid == geteuid() && ~status.st_mode & open_to_owner ? path : NULL;
}

bool resolved_by_link_in(const struct resolved *resolved, const char *directory)
{
	list_each (link, &resolved->links)
		if (path_below(link->target, directory))
			return true;
	return false;
}
