/* An agent's file of credentials. */
#pragma once

#include "agent/document.h"
#include "agent/helper.h"

/* NULL if `path` is NULL, or no regular file, or not whole. */
json_t *login_parse(int dir_fd, const char *path);

/* When the access token ends, in seconds since 1970; 0 if that is not known. */
int64_t login_expiry(const struct helper *helper, json_t *tree);
