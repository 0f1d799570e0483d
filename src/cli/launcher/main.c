/* dev-sandbox and dev-sandbox-PROFILE. */
#include <stdio.h>

#include "cli/launch.h"
#include "cli/launcher/help.h"

static int run(char **argv, struct error *err)
{
	static struct invocation invocation;

	if (invocation_read(argv, &invocation, err) < 0)
		return -1;
	if (text_equal(invocation.about, "version"))
		return puts("dev-sandbox " VERSION) < 0;
	if (invocation.about)
		return help_print(&invocation.host);
	if (!invocation.verb)
		return launch(&invocation, err);

	auto_free char *program = host_libexec(&invocation.host, invocation.verb->program);

	execv(program, argv);
	return error_errno(err, "cannot run %s", program);
}

int main(int argc, char **argv)
{
	struct error err;
	int status = run(argv, &err);

	if (status >= 0)
		return status;
	say("%s", err.text);
	return STATUS_FAILED;
}
