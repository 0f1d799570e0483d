/* The gateway as an HTTP proxy inside the sandbox, for kernels that cannot divert traffic. */
#pragma once

#include "net/gateway/gateway.h"

void front_open(struct gateway *gateway, int listener_fd);
