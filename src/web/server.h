/*
 * The one server for all of a user's sandboxes, on the host's loopback. Each connection gets a
 * process of its own, which ends with the server; so nothing that serves a request frees memory.
 */
#pragma once

#include "web/plan.h"

/* Starts it in the background, unless it is running already. */
int server_start(const struct host *host, struct web_server *server, struct error *err);

/* Ends it and waits for that. Returns 0 if it was not running, and otherwise 1. */
int server_stop(const struct host *host, struct error *err);
