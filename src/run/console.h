/*
 * The terminal of a detached launch. It remembers what was shown last, and relays to whoever is
 * attached. Each packet on its socket starts with one of the bytes below.
 */
#pragma once

#include <stdbool.h>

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
 * Forks. The child returns 0, with the console as its terminal, input and output; it sends its
 * parent SIGUSR1 once `listener_fd` listens. The parent serves, and exits with the child's status.
 */
int console_fork(const struct host *host, int listener_fd, struct error *err);

/* Prints, and forgets, the last output of a console that ended with nobody attached. */
bool console_print_last(const struct host *host, int to_fd);
