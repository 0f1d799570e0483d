/* The raw sockets through which the gateway sees connections start, and answers as any address. */
#pragma once

#include "net/gateway/gateway.h"
#include "net/gateway/packet.h"

/* Sets them up, and again whenever the host ports have changed. Fails with errno set. */
int raw_configure(const struct gateway *gateway);

/* 1 with a SYN, 0 for any other packet, -1 when none is waiting. */
int raw_receive(const struct gateway *gateway, int fd, struct syn *syn);
/* Receives from a socket that reports IPV6_PKTINFO or the original destination. */
ssize_t raw_receive_from(int fd, void *bytes, size_t size, struct flow *flow);

void raw_send(const struct gateway *gateway, const struct packet *packet);
