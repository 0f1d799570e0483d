/* A helper's side of its channel to the supervisor: see net/helper.h. */
#pragma once

#include "base/message.h"
#include "base/text.h"

enum {
	NOTICE_CHANNEL_FD = 3
};

/*
 * Takes the first message, which must have at least `fd_count` descriptors, and from the first of
 * them the plan's fields. Until this call there is no channel.
 */
int notice_open(struct message *first, size_t fd_count, strings *plan, struct error *err);
/* NOTICE_CHANNEL_FD, or -1. */
int notice_channel(void);

/* Has the supervisor print a line. Without a channel, it goes to standard error. */
PRINTF_LIKE(1) void notice(const char *format, ...);
/* An empty one, which only tells that this process is still at work. */
void notice_alive(void);
