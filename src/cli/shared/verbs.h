/* dev-sandbox's own commands. Each is the program of its name in libexec/dev-sandbox. */
#pragma once

#include <stdbool.h>

struct verb {
	const char *name;
	const char *arguments;
	const char *help;
};

/* Ends with a zeroed one. */
extern const struct verb verbs[];

/* NULL when `name` is no command. */
const struct verb *verb_find(const char *name);
