/* The raw sockets through which the gateway sees connections start, and answers as any address. */
#pragma once

#include <sys/types.h>

#include "net/gateway/packet.h"

typedef void syn_handler(const struct syn *syn);

/* `v6_fd` is -1 on a kernel without IPv6. Fails with errno set. */
int raw_open(int v4_fd, int v6_fd, syn_handler *handle);
/* The family whose sockets serve every address of this kernel. */
int raw_family(void);

/* Receives from a socket that reports IPV6_PKTINFO or the original destination. */
ssize_t raw_receive_from(int fd, void *bytes, size_t size, struct flow *flow);

void raw_send(const struct packet *packet);
