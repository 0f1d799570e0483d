/*
 * Quoting, the same in profiles, .sandbox.env and DEV_SANDBOX_ARGS. Between single quotes
 * everything is literal; between double quotes \n, \r, \t, \", \$ and \\ are escapes.
 */
#pragma once

#include "base/text.h"

bool quote_opens(const char *text);

/* Appends the content of the quoted text at `text`. Returns what follows; NULL if unclosed. */
const char *quote_read(const char *text, struct buffer *content);

/* Splits `text` at unquoted white space, up to a word that starts with ";" or "#". */
int quote_split(const char *text, strings *words, struct error *err);

/* `text` as one word of a shell's command line: in single quotes unless it is plain. Allocated. */
char *quote_for_shell(const char *text);
