#include "net/gateway/head.h"

#include <string.h>
#include <sys/socket.h>

#include "net/gateway/http.h"

enum {
	HEAD_SIZE_MAX = 32768,
	/* For a proxy's answer, this covers its own attempt to connect. */
	PATIENCE_MS = 130000,
};

struct reading {
	struct gateway *gateway;
	struct event event;
	struct buffer head;
	head_handler *handle;
	void *context;
};

/* 1 when the head is whole, 0 when more must come, -1 when it will not. */
static int read_more(int fd, struct buffer *head)
{
	char bytes[HEAD_SIZE_MAX];
	size_t before = head->length, overlap = before < 2 ? before : 2;
	ssize_t length = recv(fd, bytes, sizeof bytes - before, MSG_PEEK);

	if (length <= 0)
		return length < 0 && errno == EAGAIN ? 0 : -1;
	buffer_add(head, bytes, (size_t)length);

	size_t end = http_head_size(head->data + before - overlap, overlap + (size_t)length);

	if (end)
		head->length = before - overlap + end;
	head->data[head->length] = '\0';
	recv(fd, bytes, head->length - before, MSG_TRUNC);
	if (memchr(bytes, '\0', head->length - before) || (!end && head->length == sizeof bytes))
		return -1;
	return end > 0;
}

static void on_readable(int fd, short what, void *context)
{
	struct reading *reading = context;
	int result = what & EV_READ ? read_more(fd, &reading->head) : -1;

	if (result == 0) {
		gateway_wait(reading->gateway, &reading->event, fd, EV_READ, PATIENCE_MS,
			     on_readable, reading);
		return;
	}
	reading->handle(result > 0 ? reading->head.data : NULL, reading->context);
	free(reading->head.data);
	free(reading);
}

void head_read(struct gateway *gateway, int fd, head_handler *handle, void *context)
{
	struct reading *reading = allocate(struct reading);

	*reading = (struct reading){ .gateway = gateway, .handle = handle, .context = context };
	gateway_wait(gateway, &reading->event, fd, EV_READ, PATIENCE_MS, on_readable, reading);
}
