/* A child process for what its confined parent may not do. It ends when its socket closes. */
#pragma once

#include "base/message.h"

struct child {
	/* Confines the process. `kept_fd` is closed afterwards. */
	int (*prepare)(int kept_fd, struct error *err);
	void (*serve)(int fd);
};

/*
 * Returns the parent's end of the socket. The child keeps no other descriptor but `kept_fd`, which
 * may be -1. If it cannot prepare, it says so through net/notice.h and ends.
 */
int child_start(const struct child *child, int kept_fd, struct error *err);
