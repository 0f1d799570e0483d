/* Rows that combine directories. Each function returns -1 with errno set on failure. */
#pragma once

#include "plan/mount.h"

/* Mounts a MOUNT_EXTENDED row at `root_fd`/TARGET. `added_fd` holds what is added to it. */
int overlay_extend(const struct mount *mount, int added_fd, int root_fd, int target_fd);

/* Mounts a MOUNT_OVERLAY row on `target_fd`. */
int overlay_mount(const struct mount *mount, int target_fd);
