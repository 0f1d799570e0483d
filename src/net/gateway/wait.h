/* The gateway's event loop. */
#pragma once

#include <event2/event.h>
#include <event2/event_struct.h>

#include "net/http.h"

#define allocate(type) ((type *)must(calloc(1, sizeof(type))))

/* Calls `handle` whenever `fd` is readable, for as long as the gateway runs. */
void wait_readable(int fd, event_callback_fn handle, void *context);

/*
 * Calls `handle` when `fd` is ready for `what`, or after `timeout_ms` unless that is 0. That is
 * once, unless `what` has EV_PERSIST.
 */
void wait_for(struct event *event, int fd, short what, int timeout_ms, event_callback_fn handle,
	      void *context);

/* `head` is NULL when none came, or too slowly, or a malformed one. It lasts only for the call. */
typedef void head_handler(const struct http_head *head, void *context);

/* Reads an HTTP head, and not a byte beyond it. Calls `handle` exactly once, later. */
void wait_for_head(int fd, head_handler *handle, void *context);

/* Calls the handlers that are due. With EVLOOP_ONCE it first waits until there is one. */
void wait_step(int flags);
