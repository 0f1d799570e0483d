#include "plan/mount.h"

#include <string.h>

#include "base/path.h"

bool mount_is_writable(const struct mount *mount)
{
	/* Devices can be written through a read-only mount, but their owner cannot chmod them. */
	if (mount->kind == MOUNT_DEVICE)
		return !path_below(mount->source, "/dev");
	return mount->kind == MOUNT_WRITABLE || mount->kind == MOUNT_OVERLAY ||
	       mount->kind == MOUNT_EMPTY || (mount->kind == MOUNT_STATE && !mount->read_only);
}

bool mount_is_directory(const struct mount *mount)
{
	return !mount->file && mount->kind != MOUNT_LINK && mount->kind != MOUNT_FILE;
}

bool mount_encloses(const struct mount *mount)
{
	return mount->kind != MOUNT_DIRECTORY && mount->kind != MOUNT_PINNED;
}

bool mount_is_in_place(const struct mount *mount)
{
	const struct mount *parent = mount->parent;

	return parent && parent->shows && mount->shows &&
	       text_equal(path_below(mount->shows, parent->shows),
			  path_below(mount->target, parent->target));
}

char *mount_host_path(const struct mount *mount, const char *path)
{
	return path_join(mount->source, path_below(path, mount->target));
}

const struct mount *mount_find(const mount_list *mounts, const char *path)
{
	const struct mount *found = NULL;

	list_each (mount, mounts)
		if (path_below(path, mount->target) && mount_encloses(mount) &&
		    (!found || strlen(mount->target) >= strlen(found->target)))
			found = mount;
	return found;
}
