/* What a TLS ClientHello asks for. Nothing here does input or output. */
#pragma once

#include <stddef.h>

#include "net/destination.h"

enum {
	/* A hello with post-quantum keys takes 2 KB. */
	TLS_HELLO_SIZE_MAX = 32768
};

enum tls_result {
	TLS_INCOMPLETE,
	/* Malformed, too large, or without exactly one name. */
	TLS_UNNAMED,
	TLS_NAMED,
};

struct tls_hello {
	char name[NAME_SIZE];
	/* It lists HTTP/1 among its protocols, or lists none. */
	bool offers_http1;
};

/* `bytes` are the first that a client sent. The hello may be spread over several records. */
enum tls_result tls_read_hello(const uint8_t *bytes, size_t length, struct tls_hello *hello);
