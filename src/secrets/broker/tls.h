/* The broker's two ends of TLS. */
#pragma once

#include <openssl/ssl.h>

#include "net/sites.h"

/* Reads what secrets/trust.h has made in `directory`. */
int broker_tls_open(const char *directory, struct error *err);

/* Each handshake happens at the first read or write. The socket stays the caller's. */
SSL *broker_tls_accept(int fd);
/* Nothing is sent before the server has shown a certificate for `host` that the host trusts. */
SSL *broker_tls_connect(int fd, const struct destination *host);

/* Ends the message with OpenSSL's last error. Returns -1. */
int broker_tls_error(struct error *err, const char *what);
