/* A file of settings as a tree. It is TOML if its `name` ends in ".toml", and otherwise JSON. */
#pragma once

#include <jansson.h>

#include "base/text.h"

bool document_is_named(const char *name);

/* Takes a byte order mark, comments, and an empty text. An error starts with "LINE: ". */
json_t *document_read(const char *name, const char *text, struct error *err);
struct buffer document_write(const char *name, json_t *tree);

/* An array of the values at `key`: names joined by dots, each of which may be a pattern. */
json_t *document_select(json_t *tree, const char *key);
/* The text of a value that is a string, allocated; otherwise NULL. */
char *document_text(const char *name, const json_t *value);

/*
 * Makes in `ours` the changes that led from `base` to `theirs`, key by key. Where both changed a
 * value theirs wins, but a list keeps what was added to it on either side.
 */
void document_merge(json_t *ours, json_t *base, json_t *theirs);
