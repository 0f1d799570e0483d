/* Joins a connection of the sandbox's to the one that was dialled for it. */
#pragma once

#include "net/gateway/dial.h"

/* `interceptor_fd` takes the connections to the plan's intercepted sites: see net/sites.h. */
void join_open(const struct net_plan *plan, int interceptor_fd);

/*
 * Takes over both sockets, and their count in the quota. `head` is NULL, or an HTTP request that
 * was already read from `inside_fd`.
 */
void join(const struct dial *dial, int inside_fd, const struct http_head *head);
