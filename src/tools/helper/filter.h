/* A package manager's settings without their keys and tokens, and without the host's places. */
#pragma once

#include "tools/helper/tokens.h"

struct filter {
	/* Patterns for a key, by itself or as SECTION.KEY. */
	strings secret_names, host_settings;
	/* NULL unless the broker takes the tokens. */
	struct tokens *tokens;
	/* The keys of the secrets that were left out. */
	strings withheld;
};

file_entries filter_entries(struct filter *filter, const char *text, enum entry_format format);
