/* A file of settings as a tree. It is TOML if its `name` ends in ".toml", and otherwise JSON. */
#pragma once

#include <jansson.h>

#include "base/text.h"

bool document_is_named(const char *name);

/* Takes a byte order mark, comments, and an empty text. An error starts with "LINE: ". */
json_t *document_read(const char *name, const char *text, struct error *err);
struct buffer document_write(const char *name, json_t *tree);

/* A value, with the way to it from the top. */
struct document_match {
	json_t *value;
	/* The match that holds it, and its name or index there. Both are NULL for the top. */
	const struct document_match *parent;
	const char *name;
};

typedef LIST(const struct document_match *) document_matches;

/* The values at `key`: names or indexes joined by dots, each of which may be a pattern. */
document_matches document_select(json_t *tree, const char *key);
/* The text of a value that is a string, or the texts in a list. */
strings document_texts(const char *name, json_t *value);
/* Changes a value that is a string. */
void document_set_text(const char *name, json_t *value, const char *text);

/* Makes the escapes in a line of JSON such as jansson takes, without changing its length. */
void document_mend(char *text);

/*
 * Makes in `ours` the changes that led from `base` to `theirs`, key by key. Where both changed a
 * value theirs wins, but a list keeps what was added to it on either side.
 */
void document_merge(json_t *ours, json_t *base, json_t *theirs);
