#include "cli/dispatch.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

static bool wants_help(const strings *arguments)
{
	return arguments->count &&
	       (!strcmp(*arguments->items, "--help") || !strcmp(*arguments->items, "-h"));
}

static int run(char **argv, const struct handler *handlers, struct error *err)
{
	static struct invocation invocation;

	if (invocation_read(argv, &invocation, err) < 0)
		return -1;

	const struct verb *verb = invocation.verb;

	while (verb && handlers->name && strcmp(handlers->name, verb->name) != 0)
		handlers++;
	if (!verb || !handlers->name)
		return error_set(err, "this program is started by dev-sandbox");
	if (wants_help(&invocation.request.arguments))
		return printf("usage: dev-sandbox [OPTIONS] %s %s\n\n  %s\n", verb->name,
			      verb->arguments, verb->help) < 0;
	/* So that `ps` tells a server from a lasting sandbox. */
	prctl(PR_SET_NAME, verb->name);
	return handlers->run(&invocation, err);
}

int dispatch(char **argv, const struct handler *handlers)
{
	struct error err;
	int status = run(argv, handlers, &err);

	if (status >= 0 && fflush(stdout) != 0)
		status = error_errno(&err, "cannot write to standard output");
	if (status >= 0)
		return status;
	say("%s", err.text);
	return STATUS_FAILED;
}
