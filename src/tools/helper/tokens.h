/*
 * Tokens in package managers' settings whose host is known. The file gets a placeholder, and the
 * notes give the token to the broker (secrets/secret.h).
 */
#pragma once

#include "store/derived.h"
#include "tools/helper/entries.h"

struct tokens {
	struct derived *derived;
	/* No sandbox can have written the file at hand, so it may name the host's variables. */
	bool from_user;
	/* Those given so far, each as KIND@HOST, with a number after a host's first. */
	strings names;
	/* Cargo's `index` entries so far. Its tokens are in another file. */
	file_entries indexes;
};

/* If the entry is npm's or Cargo's token for a registry, gives it a placeholder and returns true.
 */
bool tokens_replace_entry(struct tokens *tokens, struct file_entry *entry);

/* A url_login_replacer, whose context is a `struct tokens`. */
const char *tokens_replace_login(void *context, const char *login, const char *place);
