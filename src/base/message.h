/* Typed messages of bounded size, with descriptors, over a SOCK_SEQPACKET socket. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
	MESSAGE_FDS_MAX = 64
};

struct message {
	/* Each protocol has its own enum of types. */
	int32_t type;
	int32_t value;
	/* Always ends with a NUL after message_receive(). */
	char text[sizeof(struct error)];
	/* Set by message_receive(): how much of `text` came. */
	size_t length;
	int fds[MESSAGE_FDS_MAX];
	size_t fd_count;
};

int message_pair(int ends[2]);
int message_send(int fd, const struct message *message);
/* The same for a `text` of `length` bytes that may hold NULs. */
int message_send_bytes(int fd, const struct message *message, size_t length);
/* A message that is only a type and a value. */
int message_notify(int fd, int32_t type, int32_t value);
/* Sends the description in `err`, and returns -1. */
int message_fail(int fd, int32_t type, const struct error *err);

/* Returns 1 with a message, whose descriptors the caller owns; 0 at the end; -1 on a bad one. */
int message_receive(int fd, struct message *message);
void message_close_fds(struct message *message);
