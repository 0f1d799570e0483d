/* The datagrams that the sandbox sends out, and their replies. */
#pragma once

#include "net/gateway/gateway.h"

/* `fd` is the socket that they are diverted to. Fails with errno set. */
int udp_open(struct gateway *gateway, int fd);
