/*
 * Enough of TOML to filter and merge it. Tables become objects, and arrays of tables become arrays.
 * Every other value stays as it was written, in a string. Comments between values are dropped.
 */
#pragma once

#include <jansson.h>

#include "base/text.h"

/* NULL on an error, whose description starts with "LINE: ". */
json_t *toml_read(const char *text, struct error *err);
void toml_write(json_t *table, struct buffer *out);

/* The one-line strings in a value, which may be a list, without their quotes and escapes. */
strings toml_texts(const char *written);
