#include "cli/verbs.h"

#include <string.h>

const struct verb verbs[] = {
#define COMMAND(function, ...) { "command", __VA_ARGS__ },
#define COMMAND_IN(program, function, ...) { program, __VA_ARGS__ },
#define REPORT(name)
#include "commands.inc"
#undef COMMAND
#undef COMMAND_IN
#undef REPORT
	{ 0 },
};

const struct verb *verb_find(const char *name)
{
	for (const struct verb *verb = verbs; verb->name; verb++)
		if (strcmp(verb->name, name) == 0)
			return verb;
	return NULL;
}
