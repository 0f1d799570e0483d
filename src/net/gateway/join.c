#include "net/gateway/join.h"

#include <string.h>

#include "net/gateway/head.h"
#include "net/gateway/http.h"
#include "net/gateway/journal.h"
#include "net/gateway/relay.h"
#include "net/socket.h"

/* The inspector comes first, so that the relay frees the whole by it. */
struct watched {
	struct inspector inspector;
	struct gateway *gateway;
	struct target target;
	bool by_name;
};

struct waiting {
	struct dial dial;
	int inside_fd;
};

static bool permits(const struct destination *site, void *context)
{
	struct watched *watched = context;
	struct target asked = watched->target;

	if (!watched->by_name)
		return site != NULL;
	if (!site || site->kind != DESTINATION_NAME) {
		journal_record(watched->gateway, &asked, NET_NO_SITE);
		return false;
	}
	if (text_equal(site->name, asked.name))
		return true;
	memcpy(asked.name, site->name, sizeof asked.name);

	bool allowed = policy_judge(&watched->gateway->net, &asked).outcome == NET_REACHED;

	journal_record(watched->gateway, &asked, allowed ? NET_REACHED : NET_OTHER_SITE);
	return allowed;
}

static struct inspector *new_inspector(const struct dial *dial, bool one_request)
{
	struct watched *watched = allocate(struct watched);
	uint16_t port = dial->target.to.port;

	watched->gateway = dial->gateway;
	watched->target = dial->target;
	watched->by_name = dial->verdict.by_name;
	watched->inspector.permits = permits;
	watched->inspector.context = watched;
	watched->inspector.web_only = one_request || port == 80 || port == 443;
	watched->inspector.one_request = one_request;
	return &watched->inspector;
}

/*
 * A proxy is told the site that was judged, whatever the request says. A second request could name
 * any other, so there is none.
 */
static void forward(const struct dial *dial, int inside_fd, const char *head)
{
	struct inspector *inspector = new_inspector(dial, true);
	auto_free char *authority = target_authority(&dial->target);
	auto_free char *origin =
		text_format("http://%.*s", (int)(strrchr(authority, ':') - authority), authority);
	auto_free char *request = NULL;

	if (head && inspect(inspector, (const uint8_t *)head, strlen(head)) >= 0 &&
	    inspector->requests == 1)
		request = dial->forwarding ? http_rewrite(head, origin, dial->proxy->authorization)
					   : http_rewrite(head, "", "");
	if (request) {
		relay_start(dial->gateway, inside_fd, dial->fd, inspector, request);
		return;
	}
	free(inspector);
	socket_abort(inside_fd);
	close(dial->fd);
	dial->gateway->connections--;
}

static void on_head(const char *head, void *context)
{
	auto_free struct waiting *waiting = context;

	forward(&waiting->dial, waiting->inside_fd, head);
}

void join(const struct dial *dial, int inside_fd, const char *head)
{
	if (head) {
		forward(dial, inside_fd, head);
	} else if (dial->forwarding) {
		struct waiting *waiting = allocate(struct waiting);

		*waiting = (struct waiting){ *dial, inside_fd };
		head_read(dial->gateway, inside_fd, on_head, waiting);
	} else {
		relay_start(dial->gateway, inside_fd, dial->fd,
			    dial->verdict.by_name ? new_inspector(dial, false) : NULL, NULL);
	}
}
