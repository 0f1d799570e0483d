/*
 * Follows what a client sends, to see which sites it asks for: the server name of TLS, and the
 * Host of every plain HTTP request. Nothing here does input or output.
 */
#pragma once

#include <sys/types.h>

#include "net/destination.h"

enum inspect_state {
	/* Between messages. */
	INSPECT_START,
	INSPECT_FIRST_LINE,
	INSPECT_HEADER,
	INSPECT_BODY,
	INSPECT_CHUNK_SIZE,
	INSPECT_CHUNK,
	INSPECT_CHUNK_END,
	INSPECT_TRAILER,
	/* Nothing more can be learned: everything passes. */
	INSPECT_DONE,
	INSPECT_REFUSED,
};

/* Zero it, then set the first group. */
struct inspector {
	/* `site` is NULL when the traffic should name one and does not: the answer is then no. */
	bool (*permits)(const struct destination *site, void *context);
	void *context;
	/* Refuse what is not TLS, HTTP or SSH. */
	bool web_only;
	/* Refuse everything after one HTTP request. */
	bool one_request;

	enum inspect_state state;
	unsigned requests;
	struct {
		bool has_host, has_length, chunked, upgrade;
		/* Of the body, or of the current chunk. */
		uint64_t remaining;
	} request;
	struct {
		bool too_long, after_return, stray_return;
		/* How much of "http/" has been seen. */
		size_t version;
		size_t length;
		/* The start of the line. What matters comes early. */
		char text[2 * NAME_SIZE];
	} line;
};

/*
 * Returns how many of the bytes may be sent on, or -1 to end the connection. Offer the rest again
 * when more have come. No byte that completes a refused hello or header is ever let through.
 */
ssize_t inspect(struct inspector *inspector, const uint8_t *bytes, size_t length);
