/* The rules `token` and `exposed`: keys and tokens in an agent's files, for the broker. */
#pragma once

#include "agent/document.h"
#include "agent/helper.h"

/* A file of settings or of credentials on its way in. */
struct tokens_file {
	/* Its place in the sandbox, and the host's real file or NULL. */
	const char *path, *source;
	/* A sandbox could have written a part of it, and so have chosen where a token goes. */
	bool untrusted;
	/* The broker reads the tokens from `source`, where they change during a run. */
	bool rotates;
};

/* Puts placeholders in `tree`, which may be NULL, and notes what they stand for. */
void tokens_replace(struct helper *helper, const struct tokens_file *file, json_t *tree);

/* The same for the text of a file of NAME=VALUE lines, which otherwise stays as it is. */
void tokens_replace_lines(struct helper *helper, const struct tokens_file *file,
			  struct buffer *text);

/* `text` may be NULL. */
bool tokens_is_placeholder(const char *text);

/* The text of the nearest setting called `name` in the tables around `match`, or NULL. */
const char *tokens_find_url(const char *path, const struct document_match *match, const char *name);
