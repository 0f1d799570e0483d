/* The user's desktop, by way of the host's own programs. */
#pragma once

#include "base/host.h"
#include "base/text.h"

/* Shows a notification under the project's name. The texts stay text. Does not wait for it. */
int desktop_notify(const struct host *host, const char *summary, const char *body,
		   struct error *err);

/* The "scheme://host:port" of an http or https URL, allocated. Fails for any other. */
char *desktop_link_origin(const char *url, struct error *err);
/* Opens such a URL in the browser. Does not wait for it. */
int desktop_open(const struct host *host, const char *url, struct error *err);

/* Whether a file that starts with these bytes is a PNG, JPEG, GIF or WebP image. */
bool desktop_is_image(const char *bytes, size_t length);
/* The clipboard's image, as PNG. False if it holds none, or no program here can tell. */
bool desktop_clipboard_image(const struct host *host, struct buffer *image);
