#include "copy/side.h"

#include <dirent.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"

int side_locate(const struct side *side, const char **path)
{
	if (**path != '/')
		return side->root_fd;

	const char *in_project = path_below(*path, side->project);
	const char *in_outside = side->outside ? path_below(*path, side->outside) : NULL;

	*path = in_project ? in_project : in_outside ? in_outside : "";
	return in_project ? side->root_fd : in_outside ? side->outside_fd : -1;
}

int side_open(const struct side *side, const char *path, int flags)
{
	int root_fd = side_locate(side, &path);

	return file_open(root_fd, path, flags);
}

static int compare_children(const void *a, const void *b)
{
	return strcmp(((const struct child *)a)->name, ((const struct child *)b)->name);
}

static int read_children(DIR *directory, const char *path, size_t limit, child_list *children)
{
	for (const struct dirent *entry; errno = 0, entry = readdir(directory);) {
		struct child child;

		if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
			continue;
		if (children->count == limit)
			return error_code(E2BIG);
		if (fstatat(dirfd(directory), entry->d_name, &child.status,
			    AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT) < 0) {
			if (errno == ENOENT)
				continue;
			return -1;
		}
		child.path = path_join(path, entry->d_name);
		child.name = path_name(child.path);
		list_add(children, child);
	}
	return errno ? -1 : 0;
}

int side_list(const struct side *side, const char *path, size_t limit, child_list *children)
{
	int fd = side_open(side, path, O_RDONLY | O_DIRECTORY);

	*children = (child_list){ 0 };
	if (fd < 0)
		return -1;

	DIR *directory = must(fdopendir(fd));
	int result = read_children(directory, path, limit, children), cause = errno;

	closedir(directory);
	list_sort(children, compare_children);
	errno = cause;
	return result;
}

const struct child *side_child(const child_list *children, const char *name)
{
	return list_search(children, &(struct child){ .name = name }, compare_children);
}

bool side_is_git(const char *name)
{
	return strcasecmp(name, ".git") == 0;
}
