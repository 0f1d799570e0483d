/* As much of HTTP/1.1 as a server needs whose only clients are the user's own programs. */
#pragma once

#include "net/http.h"

enum http_status {
	HTTP_OK = 200,
	HTTP_SEE_OTHER = 303,
	HTTP_BAD_REQUEST = 400,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_BAD_METHOD = 405,
	HTTP_CONFLICT = 409,
	HTTP_TOO_LARGE = 413,
	HTTP_BAD_GATEWAY = 502,
};

struct http_request {
	int fd;
	struct http_head head;
	/* The head's, or "" if that is malformed. */
	const char *method, *target;
	/* The Host header in lower case and without its port. */
	char host[256];
};

/* Reads the next head, and not a byte beyond it. 1 with one, 0 at the end, -1 for a bad one. */
int http_read_request(int fd, struct http_request *request);
/* The value of a header, or NULL. */
const char *http_header(const struct http_request *request, const char *name);

/* Sends the connection's last response. `headers` are further lines, each ended by CRLF. */
void http_respond(const struct http_request *request, enum http_status status, const char *type,
		  const char *headers, const char *body);

/* The value of `name` in a query or a form's body, allocated; NULL if it is missing. */
char *http_form_value(const char *form, const char *name);
/* `text` as such a value. Allocated. */
char *http_form_escape(const char *text);
