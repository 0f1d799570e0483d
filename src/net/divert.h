/* The nftables rule that hands the sandbox's outbound TCP and UDP to the gateway's sockets. */
#pragma once

#include <stdbool.h>

/* Fails with errno set where the kernel has no nftables or no tproxy. */
int divert_install(bool ipv6);
