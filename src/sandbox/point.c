#include "sandbox/point.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"

static int open_as(int dir_fd, const char *path, bool directory)
{
	auto_close int fd =
		file_open(dir_fd, path, O_PATH | O_NOFOLLOW | (directory ? O_DIRECTORY : 0));
	struct stat status;

	if (fd >= 0 && !directory && fstat(fd, &status) == 0 && S_ISDIR(status.st_mode)) {
		errno = EISDIR;
		return -1;
	}
	return take_fd(&fd);
}

/* An empty one is only what an earlier start mounted on. Anything else is the user's. */
static void set_aside(int dir_fd, const char *name)
{
	struct stat status;

	if (unlinkat(dir_fd, name, AT_REMOVEDIR) == 0 || file_status(dir_fd, name, &status) < 0 ||
	    (S_ISREG(status.st_mode) && !status.st_size && unlinkat(dir_fd, name, 0) == 0))
		return;

	auto_free char *aside = text_format("%s.moved-%ju", name, (uintmax_t)status.st_ino);

	if (renameat2(dir_fd, name, dir_fd, aside, RENAME_NOREPLACE) == 0)
		say("%s in the sandbox's home was in the way of a shared path; it is now %s", name,
		    aside);
}

static int create(int dir_fd, const char *path, bool directory, bool clear)
{
	int fd = open_as(dir_fd, path, directory);

	if (fd >= 0 || strcmp(path, ".") == 0)
		return fd;

	const char *name = path_name(path);
	auto_free char *parent = path_parent(path);
	auto_close int parent_fd = create(dir_fd, parent, true, clear);

	for (int tries = 0; parent_fd >= 0 && tries < 2; tries++) {
		int made = directory ? mkdirat(parent_fd, name, 0755)
				     : mknodat(parent_fd, name, S_IFREG | 0644, 0);

		if (made < 0 && errno != EEXIST)
			break;
		fd = open_as(parent_fd, name, directory);
		if (fd >= 0 || !clear || (errno != ENOTDIR && errno != EISDIR))
			break;
		set_aside(parent_fd, name);
	}
	return fd;
}

int point_open(int dir_fd, const char *path, const struct mount *mount)
{
	const struct mount *parent = mount->parent;

	/* Whatever a sandbox leaves in its own home, the next one still starts. */
	return create(dir_fd, path, mount_is_directory(mount),
		      parent && parent->kind == MOUNT_STATE && !parent->shows);
}

int point_write(int dir_fd, const char *path, const struct mount *mount)
{
	auto_free char *parent = path_parent(path);
	auto_close int parent_fd = create(dir_fd, parent, true, false);

	if (parent_fd < 0)
		return -1;
	if (mount->kind == MOUNT_LINK)
		return symlinkat(mount->content, parent_fd, path_name(path));

	auto_close int fd =
		openat(parent_fd, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		       mount->mode ? mount->mode : 0644);

	return fd < 0 ? -1 : file_write(fd, mount->content, strlen(mount->content));
}
