#include "net/gateway/wait.h"

enum {
	/* For a proxy's answer, this covers its own attempt to connect. */
	HEAD_TIMEOUT_MS = 130000,
};

struct head_wait {
	struct event event;
	struct http_head head;
	head_handler *handle;
	void *context;
};

static struct event_base *base(void)
{
	static struct event_base *events;

	return events ? events : (events = must(event_base_new()));
}

void wait_readable(int fd, event_callback_fn handle, void *context)
{
	wait_for(allocate(struct event), fd, EV_READ | EV_PERSIST, 0, handle, context);
}

void wait_for(struct event *event, int fd, short what, int timeout_ms, event_callback_fn handle,
	      void *context)
{
	struct timeval timeout = { timeout_ms / 1000, timeout_ms % 1000 * 1000L };

	event_assign(event, base(), fd, what, handle, context);
	event_add(event, timeout_ms ? &timeout : NULL);
}

static void on_head_bytes(int fd, short what, void *context)
{
	struct head_wait *wait = context;
	int result = what & EV_READ ? http_head_receive(fd, &wait->head) : -1;

	if (result == 0)
		return;
	event_del(&wait->event);
	wait->handle(result > 0 ? &wait->head : NULL, wait->context);
	http_head_free(&wait->head);
	free(wait);
}

void wait_for_head(int fd, head_handler *handle, void *context)
{
	struct head_wait *wait = allocate(struct head_wait);

	wait->handle = handle;
	wait->context = context;
	wait_for(&wait->event, fd, EV_READ | EV_PERSIST, HEAD_TIMEOUT_MS, on_head_bytes, wait);
}

void wait_step(int flags)
{
	if (event_base_loop(base(), flags) < 0)
		_exit(STATUS_FAILED);
}
