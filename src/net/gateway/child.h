/* The gateway's children. Each serves one socket, and ends when that closes. */
#pragma once

#include "net/gateway/gateway.h"

struct child {
	/* Confines the process. A failure is told to the user. */
	int (*prepare)(int kept_fd, struct error *err);
	void (*serve)(int fd);
};

/* Returns the parent's end of the socket. Besides its own, the child has only `kept_fd`, or -1. */
int child_start(const struct gateway *gateway, const struct child *child, int kept_fd,
		struct error *err);
