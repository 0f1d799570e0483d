#include "net/gateway/join.h"

#include <string.h>

#include "net/gateway/handover.h"
#include "net/gateway/journal.h"
#include "net/gateway/quota.h"
#include "net/gateway/relay.h"
#include "net/socket.h"

/* The inspector comes first, so that the relay frees the whole by it. */
struct inspected {
	struct inspector inspector;
	struct net_target target;
	bool by_name;
};

/* A connection that waits for the sandbox's first bytes. */
struct unjoined {
	struct dial dial;
	int inside_fd;
};

static const struct net_plan *net;

static bool permits(const struct destination *site, void *context)
{
	const struct inspected *inspected = context;
	struct net_target asked = inspected->target;

	if (!inspected->by_name)
		return site != NULL;
	if (!site || site->kind != DESTINATION_NAME) {
		journal_record(&asked, NET_NO_SITE);
		return false;
	}
	if (text_equal(site->name, asked.name))
		return true;
	memcpy(asked.name, site->name, sizeof asked.name);

	bool allowed = policy_judge(net, &asked).outcome == NET_REACHED;

	journal_record(&asked, allowed ? NET_REACHED : NET_OTHER_SITE);
	return allowed;
}

static struct inspector *new_inspector(const struct dial *dial, bool one_request)
{
	struct inspected *inspected = allocate(struct inspected);
	uint16_t port = dial->target.to.port;

	inspected->target = dial->target;
	inspected->by_name = dial->verdict.by_name;
	inspected->inspector =
		(struct inspector){ permits, inspected,
				    .web_only = one_request || port == 80 || port == 443,
				    .one_request = one_request };
	return &inspected->inspector;
}

static void relay(const struct dial *dial, int inside_fd, struct inspector *inspector,
		  const char *preface)
{
	struct net_event event = target_event(&dial->target, NET_REACHED);
	auto_free char *peer = net_event_destination(&event);

	relay_start(&(struct relay_ends){ inside_fd, dial->fd, peer, inspector, preface });
}

/*
 * A proxy is told the site that was judged, whatever the request says. A second request could name
 * any other, so there is none.
 */
static void forward(const struct dial *dial, int inside_fd, const struct http_head *head)
{
	struct inspector *inspector = new_inspector(dial, true);

	if (head && !text_equal(head->method, "CONNECT") && inspect_request(inspector, head)) {
		auto_free char *request = upstream_rewrite(
			head, dial->forwarding ? dial->proxy : NULL, &dial->target);

		relay(dial, inside_fd, inspector, request);
		return;
	}
	free(inspector);
	socket_abort(inside_fd);
	close(dial->fd);
	quota_release();
}

static void on_head(const struct http_head *head, void *context)
{
	auto_free struct unjoined *unjoined = context;

	forward(&unjoined->dial, unjoined->inside_fd, head);
}

static void on_not_intercepted(const struct dial *dial, int inside_fd)
{
	relay(dial, inside_fd, dial->verdict.by_name ? new_inspector(dial, false) : NULL, NULL);
}

void join(const struct dial *dial, int inside_fd, const struct http_head *head)
{
	if (head) {
		forward(dial, inside_fd, head);
	} else if (dial->forwarding) {
		struct unjoined *unjoined = allocate(struct unjoined);

		*unjoined = (struct unjoined){ *dial, inside_fd };
		wait_for_head(inside_fd, on_head, unjoined);
	} else {
		handover_try(dial, inside_fd, on_not_intercepted);
	}
}

void join_open(const struct net_plan *plan, int interceptor_fd)
{
	net = plan;
	handover_open(plan, interceptor_fd);
}
