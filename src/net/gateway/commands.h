/* Serves the requests of net/control.h. The sandbox cannot reach this socket. */
#pragma once

#include "net/gateway/gateway.h"

void commands_open(struct gateway *gateway, int listener_fd);
