/* What the page's buttons do. Each runs the command that the user could have typed. */
#include "net/plan.h"
#include "store/running.h"
#include "web/conversations.h"
#include "web/visit.h"

static int run(const struct visit *visit, const char *const *arguments, struct error *err)
{
	struct buffer ignored = { 0 };

	return visit_run(visit, arguments, &ignored, err) == 0 ? 0 : -1;
}

int action_stop(struct visit *visit, struct error *err)
{
	const char *profile = http_form_value(visit->form, "profile");
	running_list sandboxes = running_find(&visit->chosen, false);

	list_each (running, &sandboxes)
		if (text_equal(running->profile, profile))
			return run(visit, (const char *[]){ "--profile", profile, "stop", NULL },
				   err);
	return error_set(err, "that sandbox is no longer running");
}

int action_allow(struct visit *visit, struct error *err)
{
	char *typed = http_form_value(visit->form, "host");
	struct net_rule rule = { 0 };

	if (net_rule_parse(typed ? text_trim(typed) : "", &rule, err) < 0)
		return -1;

	const char *destination = destination_format(&rule.to);

	if (*destination == '-')
		return error_set(err, "'%s' is not a host name", destination);
	return run(visit, (const char *[]){ "allow", destination, NULL }, err);
}

int action_start(struct visit *visit, struct error *err)
{
	const char *project = visit->chosen.project, *id = http_form_value(visit->form, "id");
	strings states = store_all(visit->host);

	if (id && !conversation_belongs_to(visit->host, id, project, &visit->projects))
		return error_set(err, "Claude keeps no such conversation for %s alone", project);
	/* Without the prefix, the app would call every project's session after the host name. */
	return run(visit,
		   (const char *[]){ "--detach", "claude", "--remote-control",
				     "--remote-control-session-name-prefix",
				     web_name(visit->host, &states, project),
				     id ? "--resume" : NULL, id, NULL },
		   err);
}
