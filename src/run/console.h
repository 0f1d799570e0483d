/*
 * The terminal of a detached launch. It remembers what was shown last, and relays to whoever is
 * attached. Each packet on its socket starts with one of the bytes below.
 */
#pragma once

#include "base/host.h"

enum {
	/* Bytes that were typed, or are to be shown. */
	CONSOLE_DATA,
	/* From the client: a struct winsize. */
	CONSOLE_SIZE,
	/* To the client: one byte, the exit status. */
	CONSOLE_EXIT,
};

struct console_packet {
	char type;
	char bytes[8192];
};

int console_send(int fd, char type, const void *bytes, size_t length);

/*
 * Forks. The child returns 0, with the console as its terminal, input and output. The parent
 * serves (store/detached.h has its socket), and exits with the child's status.
 */
int console_fork(const struct host *host, const char *profile, struct error *err);
