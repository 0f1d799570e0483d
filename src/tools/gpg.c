#include "tools/gpg.h"

#include "base/path.h"
#include "plan/resolve.h"
#include "tools/host_command.h"
#include "tools/plan.h"

/* Keyrings come in several formats, so the sandbox's gpg builds its own. */
static const char import[] = "[ ! -s " GPG_KEYS_FILE " ] || { gpg --batch --import " GPG_KEYS_FILE
			     " && gpg --batch --import-ownertrust " GPG_TRUST_FILE "; }";

int plan_gpg_agent(struct plan *plan, struct error *err)
{
	const char *origin = plan->tools->gpg_agent->origin, *home = getenv("GNUPGHOME");
	const char *directory = text_format("/run/user/%u/gnupg", plan->host->uid);
	struct step step = { .failure = text_format("%s: cannot import your public keys", origin) };

	/* Its gpg.conf can name programs. */
	if (home && *home &&
	    (*home != '/' || path_below(resolve_path(home).path, plan->host->project)))
		return error_set(
			err, "%s: GNUPGHOME must be an absolute path outside the project; unset it",
			origin);

	auto_free char *socket =
		tools_ask(plan->host,
			  (const char *[]){ "gpgconf", "--list-dirs", "agent-extra-socket", NULL },
			  NULL, err);

	if (!socket)
		return error_context(err, "%s", origin);
	plan_add(plan, (struct mount){ MOUNT_EMPTY, directory, .mode = 0700, .origin = origin });
	/* It need not exist yet: the agent is started when the sandbox is. */
	plan_add(plan, (struct mount){ MOUNT_READ_ONLY, path_join(directory, "S.gpg-agent"),
				       resolve_path(socket).path, .file = true, .origin = origin });
	plan_add_file(plan, GPG_KEYS_FILE, "", origin);
	plan_add_file(plan, GPG_TRUST_FILE, "", origin);
	strings_add(&step.argv, "/bin/sh", "-c", import);
	list_add(&plan->steps, step);
	return 0;
}
