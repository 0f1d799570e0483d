/* The interfaces and routes of a new network namespace. Failures set errno. */
#pragma once

#include <stdbool.h>

/* Whether this process's own namespace has an IPv6 address of global scope. */
bool routes_have_ipv6(void);

/* Brings up loopback. */
int routes_loopback(int netlink_fd);

/*
 * Makes the namespace look like a machine that is online, while every packet, whatever its
 * destination, is in fact delivered over loopback.
 */
int routes_online(int netlink_fd, bool ipv6);

/* Undoes that, so that programs are told at once that the network is unreachable. */
int routes_offline(int netlink_fd);
