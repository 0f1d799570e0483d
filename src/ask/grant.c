#include "ask/grant.h"

#include "net/control.h"

int grant_settle(const struct running *running, const struct grant *grant, enum ask_verdict verdict,
		 struct error *err)
{
	auto_free char *kind = text_format("%d", grant->kind);
	struct message message = { ASK_SETTLE, (int32_t)verdict };

	if (ask_compose(&message, kind, grant->subject, err) < 0)
		return -1;
	return ask_server(running->dir_fd, &message, err);
}

int grant_now(const struct running *running, const struct grant *grant, struct error *err)
{
	struct message message = { ASK_SHARE, (int32_t)grant->kind };
	bool is_host = grant->kind == ASK_HOST;

	if (is_host ? net_allow(running->dir_fd, grant->subject, err) < 0
		    : ask_compose(&message, grant->subject, grant->real_path, err) < 0 ||
			      ask_server(running->dir_fd, &message, err) < 0)
		return -1;
	/* The host is allowed, whether or not somebody is waiting to hear it. */
	if (is_host)
		grant_settle(running, grant, ASK_ONCE, UNREPORTED);
	running_note(running->dir_fd,
		     is_host ? text_format("%s was allowed", grant->subject)
			     : text_format("%s was shared, %s", grant->real_path,
					   grant->kind == ASK_WRITE ? "writable" : "read-only"));
	return 0;
}

void grant_packages(const struct host *host, const char *layer, const strings *packages)
{
	running_list all = running_find(host, false);
	struct error err;

	list_each (running, &all) {
		struct message message = { ASK_SHOW_PACKAGES };

		if (ask_compose(&message, layer ? layer : "", NULL, &err) < 0 ||
		    ask_server(running->dir_fd, &message, &err) < 0) {
			say("the running sandbox '%s' gets that only at its next start: %s",
			    running->profile, err.text);
			continue;
		}
		list_each (package, packages)
			grant_settle(running, &(struct grant){ ASK_PACKAGE, *package }, ASK_ONCE,
				     &err);
	}
}
