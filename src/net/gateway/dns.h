/* The sandbox's name server. */
#pragma once

#include "net/gateway/gateway.h"
#include "net/gateway/packet.h"

bool dns_is_server(const struct endpoint *endpoint);

void dns_serve_datagram(struct gateway *gateway, const struct flow *flow, const uint8_t *bytes,
			size_t length);
/* Takes over a TCP socket and one of gateway->connections. */
void dns_serve_stream(struct gateway *gateway, int fd);
