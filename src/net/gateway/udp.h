/* The datagrams that the sandbox sends out, and their replies. */
#pragma once

#include <stddef.h>

/* `fd` is the socket that they are diverted to. Fails with errno set. */
int udp_open(int fd, size_t flows_max);
