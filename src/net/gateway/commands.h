/* Serves the requests of net/control.h. The sandbox cannot reach this socket. */
#pragma once

#include "net/rules.h"

/* `allow` adds to `plan`. */
void commands_open(struct net_plan *plan, int listener_fd);
