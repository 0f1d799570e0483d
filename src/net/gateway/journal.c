#include "net/gateway/journal.h"

#include <search.h>
#include <string.h>

#include "net/gateway/wait.h"
#include "net/log.h"
#include "net/notice.h"

enum {
	/* An event is written at once the first time. Its repeats are counted for this long. */
	REPEAT_DELAY_MS = 1000,
	RECENT_MAX = 2048,
	REFUSALS_MAX = 100,
	REFUSALS_SHOWN = 3,
};

static int journal_fd = -1;
/* A tsearch() tree of events, each with the count that is not yet written. */
static void *recent;
static size_t recent_count;
static struct event timer;
static bool timer_set;
static net_events refusals;

static void append(const net_events *events)
{
	if (journal_fd < 0 || !events->count || net_log_append(journal_fd, events) == 0)
		return;
	notice("cannot write the network log: %s", strerror(errno));
	journal_fd = -1;
}

static void collect(const void *node, VISIT visit, void *context)
{
	struct net_event *event = *(struct net_event *const *)node;
	net_events *repeats = context;

	if ((visit == postorder || visit == leaf) && event->count) {
		list_add(repeats, *event);
		event->count = 0;
	}
}

static void write_repeats(void)
{
	net_events repeats = { 0 };

	twalk_r(recent, collect, &repeats);
	append(&repeats);
	free(repeats.items);
}

static void on_timer(int fd, short what, void *context)
{
	timer_set = false;
	write_repeats();
}

static void note_refusal(const struct net_event *event)
{
	list_each (other, &refusals) {
		if (other->port == event->port && text_equal(other->name, event->name) &&
		    (event->name[0] || text_equal(other->address.text, event->address.text))) {
			other->count++;
			other->last = event->last;
			return;
		}
	}
	if (refusals.count < REFUSALS_MAX)
		list_add(&refusals, *event);
}

static void record_first(struct net_event *event)
{
	struct net_event *kept = allocate(struct net_event);

	if (recent_count++ == RECENT_MAX) {
		write_repeats();
		tdestroy(recent, free);
		recent = NULL;
		recent_count = 1;
	}
	*kept = *event;
	must(tsearch(kept, &recent, net_event_compare));
	kept->count = 0;
	append(&(net_events){ event, 1 });
}

void journal_record(const struct net_target *target, enum net_outcome outcome)
{
	struct net_event event = target_event(target, outcome);

	event.first = event.last = time(NULL);
	event.count = 1;
	/* Browsers try QUIC first and then get through over TCP, so that is not worth a word. */
	if (net_outcome_is_refusal(outcome) &&
	    !(event.protocol == NET_UDP && event.port == QUIC_PORT))
		note_refusal(&event);

	struct net_event **known = tfind(&event, &recent, net_event_compare);

	if (!known) {
		record_first(&event);
		return;
	}
	(*known)->count++;
	(*known)->last = event.last;
	if (!timer_set)
		wait_for(&timer, -1, 0, REPEAT_DELAY_MS, on_timer, NULL);
	timer_set = true;
}

void journal_drop_allowed(const struct net_plan *net)
{
	size_t kept = 0;

	list_each (event, &refusals)
		if (!policy_now_allows(net, event))
			refusals.items[kept++] = *event;
	refusals.count = kept;
}

const net_events *journal_refusals(void)
{
	return &refusals;
}

static void sum_up(void)
{
	struct buffer refused = { 0 }, options = { 0 };

	for (size_t i = 0; i < refusals.count && i < REFUSALS_SHOWN; i++) {
		auto_free char *destination = net_event_destination(&refusals.items[i]);
		auto_free char *option = net_event_option(&refusals.items[i]);

		buffer_format(&refused, "%s%s%s", i ? ", " : "",
			      refusals.items[i].outcome >= NET_SECRET_RULE ? "a request to " : "",
			      destination);
		if (option)
			buffer_format(&options, " %s", option);
	}
	if (refusals.count > REFUSALS_SHOWN)
		buffer_format(&refused, " and %s%zu more",
			      refusals.count == REFUSALS_MAX ? "at least " : "",
			      refusals.count - REFUSALS_SHOWN);
	notice("the network refused %s (`dev-sandbox log` says why)", refused.data);
	if (options.length)
		notice("to allow that:%s", options.data);
	free(refused.data);
	free(options.data);
}

void journal_close(void)
{
	write_repeats();
	if (refusals.count)
		sum_up();
}

void journal_open(int log_fd)
{
	journal_fd = log_fd;
}
