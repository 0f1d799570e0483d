/*
 * When the host replaces a file, as editors and git do, the kernel drops every mount on it. The
 * mount watcher is a process outside the sandbox's reach that puts the `kept` rows back at once.
 */
#pragma once

#include "plan/plan.h"

/* What it takes to mount in a running sandbox. Init hands these over, in this order. */
enum mount_fd {
	MOUNT_FD_USER_NS,
	MOUNT_FD_MOUNT_NS,
	MOUNT_FD_STAGE,
	MOUNT_FD_COUNT
};

bool watcher_is_needed(const struct plan *plan);

/*
 * Forks a watcher, which ends with this process, and returns its pid. If a row cannot be kept, it
 * ends, after a message at `*failure_fd` that says why.
 */
pid_t watcher_start(const struct plan *plan, const int fds[MOUNT_FD_COUNT], int *failure_fd,
		    struct error *err);
