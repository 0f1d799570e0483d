/* HTTP heads, as far as proxying needs them. Nothing here does input or output. */
#pragma once

#include "base/text.h"
#include "net/destination.h"

#define HTTP_TOKEN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"

/* The length of the head with its blank line, or 0 while that is missing. */
size_t http_head_size(const char *bytes, size_t length);

/* The status of a response, or 0. */
int http_status(const char *head);

/* Where the host of a request's target ends. The target may be followed by a space and more. */
const char *http_url_path(const char *target);

enum http_proxy_request {
	HTTP_MALFORMED,
	/* CONNECT HOST:PORT */
	HTTP_TUNNEL,
	/* GET http://HOST/PATH */
	HTTP_FORWARD,
};

enum http_proxy_request http_parse_proxy_request(const char *head, struct destination *to);

/*
 * The request as the last on its connection, with `origin` ("" or "http://HOST") in front of its
 * path, and `headers` in place of those meant for a proxy. Allocated; NULL when it is malformed.
 */
char *http_rewrite(const char *head, const char *origin, const char *headers);

/* The Proxy-Authorization line for USER:PASSWORD as a URL spells it. Allocated. */
char *http_authorization(const char *credentials);
