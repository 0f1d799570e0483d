#include "net/notice.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"

enum {
	PLAN_SIZE_MAX = 16 << 20
};

static int channel_fd = -1;

int notice_open(struct message *first, size_t fd_count, strings *plan, struct error *err)
{
	struct buffer content = { 0 };

	if (message_receive(NOTICE_CHANNEL_FD, first) <= 0 || first->fd_count < fd_count)
		return error_set(err, "this program is for dev-sandbox to start");
	channel_fd = NOTICE_CHANNEL_FD;

	auto_close int plan_fd = first->fds[0];

	if (file_read(plan_fd, PLAN_SIZE_MAX, &content) < 0)
		return error_errno(err, "a helper cannot read its plan");
	*plan = buffer_fields(&content);
	return 0;
}

int notice_channel(void)
{
	return channel_fd;
}

void notice(const char *format, ...)
{
	struct message message = { 0 };
	va_list args;

	va_start(args, format);
	vsnprintf(message.text, sizeof message.text, format, args);
	va_end(args);
	if (message_send(channel_fd, &message) < 0)
		say("%s", message.text);
}

void notice_alive(void)
{
	message_notify(channel_fd, 0, 0);
}
