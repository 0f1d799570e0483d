/* Secrets that stand in values, rather than under a name that tells of them. */
#pragma once

#include "base/text.h"

/* Whether it is a long word of both letters and digits, as tokens are. */
bool looks_like_token(const char *text, size_t length);

/* Whether a URL in `text` has a user or password. In an http URL even the user may be a token. */
bool url_has_login(const char *text);

/* Gives what replaces the login in https://LOGIN@PLACE, or NULL for nothing. */
typedef const char *url_login_replacer(void *context, const char *login, const char *place);

/*
 * `text` with each URL's login and query removed, and with "withheld" for each part of its path
 * that looks like a token. The URL then fails, where without it a tool would use a public registry.
 * `replace` may be NULL.
 */
char *url_without_secrets(const char *text, url_login_replacer *replace, void *context);
