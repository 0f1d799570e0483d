/* The running sandboxes, a card for each project. */
#include <string.h>

#include "net/control.h"
#include "net/log.h"
#include "store/usage.h"
#include "web/paste.h"
#include "web/visit.h"

enum {
	REFUSALS_SHOWN = 6,
	REFUSALS_EXAMINED = 100,
};

static void add_ports(struct visit *visit, const struct running *running, const char *name)
{
	published_ports ports = net_published_ports(running->dir_fd);

	list_each (port, &ports) {
		const char *url = web_url(visit->server, name, port->inside);

		/* The dev URL must see that the link is ours, and not learn the secret. */
		html_add(
			&visit->content,
			"<p class=port><a href='%s/' target=_blank rel=noopener "
			"referrerpolicy=origin>%s</a> <span class=quiet>also localhost:%d</span></p>",
			url, url + strlen("http://"), port->host);
	}
}

static void add_sandbox(struct visit *visit, const running_list *all, const struct running *running,
			const struct usage *usage, const char *name)
{
	struct buffer *out = &visit->content;
	int alike = 0;

	list_each (other, all)
		alike += text_equal(other->project, running->project) &&
			 text_equal(other->profile, running->profile);
	html_add(out,
		 "<li><div><p><b>%s</b> <span class=tag>%s</span></p>"
		 "<p class=quiet>%s MB of memory · %d process%s · started %s</p>",
		 running->profile, running->kind,
		 text_format("%.*f", usage->memory_bytes < 10 << 20,
			     (double)usage->memory_bytes / (1 << 20)),
		 (int)usage->processes, usage->processes == 1 ? "" : "es",
		 visit_age(running->started));
	add_ports(visit, running, name);
	html_add(out, "</div>");
	if (text_equal(running->kind, RUNNING_DETACHED))
		visit_add_copy(visit, "Copy attach command",
			       paste_command(running->project, "--project . attach"));
	visit_add_form(visit, "stop", running->project);
	html_add(out, "<button class=danger name=profile value='%s'>%s</button></form></li>\n",
		 running->profile, alike > 1 ? text_format("Stop all %d", alike) : "Stop");
}

/* A refusal is old news once the same destination has been reached or refused again. */
static bool is_outdated(const net_events *events, const struct net_event *event)
{
	list_each (other, events) {
		bool same = event->name[0] ? text_equal(other->name, event->name)
					   : text_equal(other->address.text, event->address.text);
		bool later = net_outcome_is_refusal(other->outcome) ? other > event
								    : other->last >= event->last;

		if (same && later && (!event->port || other->port == event->port))
			return true;
	}
	return false;
}

static void add_refusal(struct visit *visit, const char *project, const struct net_event *event)
{
	const char *remedy = net_event_remedy(event);

	html_add(&visit->content,
		 "<li><div><p><span class='tag refused'>refused</span> <code>%s</code></p>"
		 "<p class=quiet>%s · %s</p></div>",
		 net_event_destination(event), net_outcome_phrase(event->outcome),
		 visit_age(event->last));
	if (remedy) {
		visit_add_form(visit, "allow", project);
		html_add(&visit->content, "<button name=host value='%s'>Allow%s%s</button></form>",
			 remedy, event->outcome == NET_NO_SITE ? " " : "",
			 event->outcome == NET_NO_SITE ? remedy : "");
	}
	html_add(&visit->content, "</li>\n");
}

/* Those since the project's oldest sandbox started, the latest first. */
static void add_refusals(struct visit *visit, const struct running *oldest)
{
	struct host host = host_in(visit->host, oldest->project);
	auto_close int state_fd = store_look(&host, "");
	int shown = 0, examined = 0;
	net_events events = { 0 };
	struct error err;

	if (net_log_read(state_fd, &events, &err) < 0)
		html_add(&visit->content, "<li class=quiet>%s</li>", err.text);
	for (size_t i = events.count; i-- && events.items[i].last >= oldest->started;) {
		if (!net_outcome_is_refusal(events.items[i].outcome))
			continue;
		if (shown == REFUSALS_SHOWN || examined++ == REFUSALS_EXAMINED) {
			html_add(&visit->content, "<li class=quiet><p>There are more: "
						  "<code>dev-sandbox log</code> has all.</p></li>");
			break;
		}
		if (!is_outdated(&events, &events.items[i])) {
			add_refusal(visit, oldest->project, &events.items[i]);
			shown++;
		}
	}
	free(events.items);
}

static void add_project(struct visit *visit, const running_list *all, const struct usage *usages,
			const struct running *oldest, const char *name)
{
	bool has_gateway = false;

	html_add(&visit->content, "<section>");
	visit_add_heading(visit, oldest->project);
	html_add(&visit->content, "<ul>");
	list_each (running, all) {
		if (!text_equal(running->project, oldest->project))
			continue;
		add_sandbox(visit, all, running, &usages[running - all->items], name);
		has_gateway |= net_has_gateway(running->dir_fd);
	}
	if (has_gateway) {
		add_refusals(visit, oldest);
		html_add(&visit->content, "<li class=entry>");
		visit_add_form(visit, "allow", oldest->project);
		html_add(&visit->content,
			 "<input name=host required placeholder='host or host:port' "
			 "aria-label='Host to allow' autocapitalize=none spellcheck=false>"
			 "<button>Allow</button></form></li>");
	}
	html_add(&visit->content, "</ul></section>\n");
}

static void add_sandboxes(struct visit *visit)
{
	running_list all = running_find(visit->host, true);
	strings states = store_all(visit->host), shown = { 0 };
	const struct usage *usages = usage_measure(&all);

	html_add(&visit->content, "<h2>Running</h2>\n");
	if (!all.count)
		html_add(&visit->content, "<p class=quiet>No sandbox is running.</p>\n");
	list_each (running, &all) {
		if (strings_have(&shown, running->project))
			continue;
		list_add(&shown, running->project);
		add_project(visit, &all, usages, running,
			    web_name(visit->host, &states, running->project));
	}
}

int view_overview(struct visit *visit, struct error *err)
{
	visit->title = "Sandboxes";
	add_sandboxes(visit);
	view_add_changes(visit);
	view_add_conversations(visit);
	return 0;
}
