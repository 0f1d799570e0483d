/* Makes the sandbox's listening ports appear on the host's loopback. */
#pragma once

#include "net/gateway/gateway.h"

/* `ports_fd` is the file that net_published_ports() reads. */
void publish_open(struct gateway *gateway, int ports_fd);
/* Gives the host's ports back. */
void publish_close(struct gateway *gateway);

/* A socket that is connecting to whatever listens on `port` inside. Fails with errno set. */
int publish_connect(struct gateway *gateway, uint16_t port);
