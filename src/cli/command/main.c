/* libexec/dev-sandbox/command: most commands. */
#include "cli/dispatch.h"

static const struct handler handlers[] = {
#define COMMAND(function, name, ...) { name, function },
#define COMMAND_IN(...)
#define REPORT(name)
#include "commands.inc"
	{ 0 },
};

int main(int argc, char **argv)
{
	return dispatch(argv, handlers);
}
