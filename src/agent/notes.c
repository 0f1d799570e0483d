/*
 * The notes, with the parts of their values:
 *
 *   share, writable, link          ORIGIN  PATH-INSIDE  HOST-PATH or the link's content
 *   output                         ORIGIN  PATH         (a file to make and share)
 *   hook, run, path, server        ORIGIN  FILE  TEXT   (FILE has the setting, and may be empty)
 *   endpoint, logged-in, exposed   the same
 *   variable                       ORIGIN  FILE  NAME  URL  HEADER   (the last two may be empty)
 *   token                          see broker.c
 *   generation                     a number
 */
#include "agent/notes.h"

#include <string.h>

#include "net/plan.h"
#include "plan/follow.h"
#include "plan/share.h"

/* Such a server acts outside the sandbox, so only the user may open the way to it. */
static void name_local_server(struct plan *plan, const char *url, const char *origin)
{
	struct destination server;

	if (!net_is_private(plan->net) ||
	    destination_parse_url(url, &server, NULL, UNREPORTED) < 0 ||
	    !destination_is_localhost(&server) || net_has_host_port(plan->net, server.port))
		return;

	const char *place = destination_join("localhost", server.port);
	const char *reason = text_format(
		"a server on the host acts outside the sandbox; --host-port %u opens it",
		server.port);

	follow_miss(plan, place, reason, origin);
	list_add(&plan->agent->hints, text_format("%s cannot reach %s: %s", origin, place, reason));
}

static int apply(struct plan *plan, struct agent *agent, const char *name, const char *const *part,
		 struct error *err)
{
	const char *origin = part[0], *path = part[1], *text = part[2];
	struct follow follow = { FOLLOW_COMMAND, text, *path ? path : NULL, origin,
				 .protects = text_equal(name, "hook") };

	if (text_equal(name, "share") || text_equal(name, "writable"))
		return plan_share(plan,
				  (struct mount){ text_equal(name, "share") ? MOUNT_READ_ONLY
									    : MOUNT_WRITABLE,
						  path, text, .origin = origin },
				  false, err);
	if (text_equal(name, "endpoint") && net_is_private(plan->net))
		return plan_net_endpoint(plan, text, origin, err);
	if (text_equal(name, "link")) {
		plan_add(plan,
			 (struct mount){ MOUNT_LINK, path, .content = text, .origin = origin });
		follow_skip(plan, path);
	} else if (text_equal(name, "output")) {
		plan_add(plan, (struct mount){ MOUNT_WRITABLE, path, path, .file = true,
					       .origin = origin });
		list_add(&plan->agent->outputs, path);
	} else if (text_equal(name, "hook") || text_equal(name, "run")) {
		follow_add(plan, follow);
	} else if (text_equal(name, "path")) {
		follow.kind = FOLLOW_PATH;
		follow_add(plan, follow);
	} else if (text_equal(name, "server")) {
		name_local_server(plan, text, origin);
	} else if (text_equal(name, "logged-in")) {
		agent->has_key = true;
	}
	return 0;
}

int notes_apply(struct plan *plan, struct agent *agent, const struct derived_job *job,
		enum derived_use use, struct error *err)
{
	strings notes;

	if (derived_update(plan->host, job, use, &notes, err) < 0)
		return -1;
	list_append(&agent->notes, &notes);
	list_each (note, &notes) {
		const char *name = text_slice(*note, strcspn(*note, "="));
		const char *value = text_after(*note + strlen(name), "=");
		strings parts = job_split(value ? value : "");

		if (text_equal(name, "generation"))
			agent->generation = value;
		else if (parts.count >= 3 && apply(plan, agent, name, parts.items, err) < 0)
			return -1;
	}
	return 0;
}
