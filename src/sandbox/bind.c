#include "sandbox/bind.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/memory.h"

int bind_create(const char *type, const char *const *options, unsigned attributes)
{
	auto_close int fd = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);

	if (fd < 0 || syscall(SYS_fsconfig, fd, FSCONFIG_SET_STRING, "source", type, 0) < 0)
		return -1;
	for (; *options; options += 2) {
		const char *value = *options[1] ? options[1] : NULL;

		if (syscall(SYS_fsconfig, fd, value ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG,
			    options[0], value, 0) < 0)
			return -1;
	}
	if (syscall(SYS_fsconfig, fd, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;
	return (int)syscall(SYS_fsmount, fd, FSMOUNT_CLOEXEC, attributes);
}

int bind_attach(int tree_fd, int target_fd)
{
	if (tree_fd < 0)
		return -1;
	return (int)syscall(SYS_move_mount, tree_fd, "", target_fd, "",
			    MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH);
}

int bind_restrict(int fd, unsigned flags, unsigned attributes)
{
	struct mount_attr change = { .attr_set = attributes };

	return (int)syscall(SYS_mount_setattr, fd, "", flags | AT_EMPTY_PATH, &change,
			    sizeof change);
}

int bind_propagate(int fd, unsigned propagation)
{
	struct mount_attr change = { .propagation = propagation };

	return (int)syscall(SYS_mount_setattr, fd, "", AT_RECURSIVE | AT_EMPTY_PATH, &change,
			    sizeof change);
}

int bind_clone(int dir_fd, const char *name)
{
	return (int)syscall(SYS_open_tree, dir_fd, name,
			    OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH |
				    AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT);
}

int bind_at(int dir_fd, const char *name, int target_fd, unsigned attributes)
{
	auto_close int fd = bind_clone(dir_fd, name);

	/* Restricted before it is attached, so it is never seen with more rights. */
	if (fd < 0 || bind_restrict(fd, AT_RECURSIVE, attributes) < 0)
		return -1;
	return bind_attach(fd, target_fd);
}

int bind_reopen(int fd)
{
	auto_close int view_fd = (int)syscall(SYS_open_tree, fd, "",
					      OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH);
	struct mount_attr change = { .attr_clr = MOUNT_ATTR_RDONLY };

	if (syscall(SYS_mount_setattr, view_fd, "", AT_EMPTY_PATH, &change, sizeof change) < 0)
		return -1;
	return take_fd(&view_fd);
}

bool bind_is_top(int fd)
{
	struct statx status;

	return statx(fd, "", AT_EMPTY_PATH, 0, &status) == 0 &&
	       status.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}
