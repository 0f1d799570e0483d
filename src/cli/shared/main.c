/* The start of each command's program. The launcher passes on its whole command line. */
#include <stdio.h>
#include <string.h>

#include "cli/shared/invocation.h"

static bool wants_help(const strings *arguments)
{
	return arguments->count &&
	       (!strcmp(*arguments->items, "--help") || !strcmp(*arguments->items, "-h"));
}

static int run(char **argv, struct error *err)
{
	static struct invocation invocation;

	if (invocation_read(argv, &invocation, err) < 0)
		return -1;

	const struct verb *verb = invocation.verb;

	if (!verb)
		return error_set(err, "this program is started by dev-sandbox");
	if (wants_help(&invocation.request.arguments))
		return printf("usage: dev-sandbox [OPTIONS] %s %s\n\n  %s\n", verb->name,
			      verb->arguments, verb->help) < 0;
	return command_run(&invocation, err);
}

int main(int argc, char **argv)
{
	struct error err;
	int status = run(argv, &err);

	if (status >= 0 && fflush(stdout) != 0)
		status = error_errno(&err, "cannot write to standard output");
	if (status >= 0)
		return status;
	say("%s", err.text);
	return STATUS_FAILED;
}
