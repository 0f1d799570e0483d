/*
 * The one reader of HTTP/1 messages. A message that we read one way and a server another would get
 * past our checks, so whatever HTTP leaves ambiguous is malformed here: folded lines, a bare CR,
 * two hosts, two lengths.
 */
#pragma once

#include <sys/types.h>

#include "base/text.h"

enum {
	HTTP_HEAD_SIZE_MAX = 128 << 10
};

enum http_body_state {
	HTTP_BODY_ENDED,
	HTTP_BODY_SIZED,
	/* A response without a length, which ends with the connection. */
	HTTP_BODY_UNTIL_CLOSE,
	HTTP_BODY_CHUNK_SIZE,
	HTTP_BODY_CHUNK,
	HTTP_BODY_CHUNK_END,
	HTTP_BODY_TRAILER,
};

/* How far a body has come. */
struct http_body {
	enum http_body_state state;
	/* Of the body, or of the current chunk. */
	uint64_t remaining;
	/* The start of the current line, between chunks. */
	char line[20];
	size_t line_length;
	bool after_return;
};

struct http_field {
	const char *name, *value;
};

/* A request's or a response's first line and headers. Empty when zeroed. */
struct http_head {
	/* The bytes as they came. */
	struct buffer raw;
	bool malformed, whole;

	/* The rest is set once it is whole. A response has no method, and a request no status. */
	const char *method, *target, *version, *reason;
	int status;
	LIST(struct http_field) fields;
	/* As the head announces it. A response to HEAD has none, whatever this says. */
	struct http_body body;
	/* A copy of `raw`, cut into the strings above. */
	char *pieces;
};

/* Returns how many of the bytes belong to the head, or -1 if it is malformed or too large. */
ssize_t http_head_take(struct http_head *head, const char *bytes, size_t length);
/*
 * The same from a socket, and not a byte beyond the head. 1 when it is whole; 0 when the socket
 * has no more for now; -1 when it is malformed or the socket has ended.
 */
int http_head_receive(int fd, struct http_head *head);
/* Leaves it empty. */
void http_head_free(struct http_head *head);

/* The value of the first header of that name, or NULL. */
const char *http_head_field(const struct http_head *head, const char *name);

/* Returns how many of the bytes belong to the body, or -1 if it is malformed. */
ssize_t http_body_take(struct http_body *body, const char *bytes, size_t length);

/* Where the host of a request's target ends, which is at its start for a mere path. */
const char *http_target_path(const char *target);
/* A part of a URL with each %XX as its byte; %00 stays as it is. Allocated. */
char *http_unescape(const char *text);
/* "Basic ..." for USER:PASSWORD. Allocated. */
char *http_basic(const char *credentials);
