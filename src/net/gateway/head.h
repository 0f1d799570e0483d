/* Reads an HTTP head from a socket, and not a byte beyond it. */
#pragma once

#include "net/gateway/gateway.h"

/* `head` is NULL when none came, or too slowly, or too large a one. It lasts only for the call. */
typedef void head_handler(const char *head, void *context);

/* Calls `handle` exactly once, later. */
void head_read(struct gateway *gateway, int fd, head_handler *handle, void *context);
