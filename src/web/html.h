/* HTML in which nothing but the format string is markup. */
#pragma once

#include "web/http.h"

/* The one path that needs no secret, on every host name, so that refusals have their style too. */
#define HTML_STYLE_PATH "/.dev-sandbox/page.css"

/* The files page.css and page.js. */
extern const char html_style[], html_script[];

/*
 * Appends `markup`, in which %s is a string, %d an int and %% itself. Strings are escaped to stand
 * in text or between quotes, and control characters are spelled out.
 */
PRINTF_LIKE(2) void html_add(struct buffer *out, const char *markup, ...);

/* Preformatted text, and the same with the lines of a patch told apart. */
void html_add_output(struct buffer *out, const char *text);
void html_add_patch(struct buffer *out, const char *patch);

/* Sends a document around `content`. */
void html_respond(const struct http_request *request, enum http_status status, const char *headers,
		  const char *title, const struct buffer *content);
/* Sends one that is only a heading and a sentence. */
void html_refuse(const struct http_request *request, enum http_status status, const char *title,
		 const char *reason);
