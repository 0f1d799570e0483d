/* dev-sandbox trust */
#include "config/trust.h"

#include "base/ask.h"
#include "base/path.h"
#include "cli/invocation.h"
#include "config/ini.h"
#include "config/source.h"

int trust_command(struct invocation *invocation, struct error *err)
{
	const struct host *host = &invocation->host;
	auto_free char *text = NULL;
	setting_list settings = { 0 };

	if (invocation_flags(invocation, "", err) < 0 || invocation_project(invocation, err) < 0)
		return -1;
	if (invocation->request.arguments.count)
		return invocation_misuse(invocation, err);

	auto_free char *path = path_join(host->project, TRUST_FILE);

	if (source_read_project(host->project, TRUST_FILE, &text, err) < 0 ||
	    (text && ini_read(text, path, host, &settings, err) < 0))
		return -1;

	const char *version = text ? text : "";
	bool known = trust_known(host, version);

	trust_show(host, version, STDOUT_FILENO);
	if (!known && ask_possible() && !ask("It decides what the sandbox can reach. Accept?"))
		return 1;
	if ((text || !known) && trust_accept(host, version, err) < 0)
		return -1;
	say(text    ? "%s is accepted"
	    : known ? "there is no %s to accept"
		    : "the removal of %s is accepted",
	    path);
	return 0;
}
