#include "net/gateway/journal.h"

#include <search.h>
#include <string.h>

#include "net/log.h"

enum {
	/* An event is written at once the first time. Its repeats are counted for this long. */
	REPEAT_DELAY_MS = 1000,
	RECENT_MAX = 2048,
	REFUSALS_MAX = 100,
	REFUSALS_SHOWN = 3,
};

struct journal {
	const struct gateway *gateway;
	int fd;
	/* A tsearch() tree of events, each with the count that is not yet written. */
	void *recent;
	size_t recent_count;
	struct event timer;
	bool timer_set;
	/* One for each destination, in the order of their first refusal. */
	net_events refusals;
};

static void append(struct journal *journal, const net_events *events)
{
	if (journal->fd < 0 || !events->count || net_log_append(journal->fd, events) == 0)
		return;
	gateway_notice(journal->gateway, "cannot write the network log: %s", strerror(errno));
	journal->fd = -1;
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

static void write_repeats(struct journal *journal)
{
	net_events repeats = { 0 };

	twalk_r(journal->recent, collect, &repeats);
	append(journal, &repeats);
	free(repeats.items);
}

static void on_timer(int fd, short what, void *context)
{
	struct journal *journal = context;

	journal->timer_set = false;
	write_repeats(journal);
}

static void note_refusal(struct journal *journal, const struct net_event *event)
{
	list_each (other, &journal->refusals)
		if (other->port == event->port && text_equal(other->name, event->name) &&
		    (event->name[0] || text_equal(other->address.text, event->address.text)))
			return;
	if (journal->refusals.count < REFUSALS_MAX)
		list_add(&journal->refusals, *event);
}

static void record_first(struct journal *journal, struct net_event *event)
{
	struct net_event *kept = allocate(struct net_event);

	if (journal->recent_count++ == RECENT_MAX) {
		write_repeats(journal);
		tdestroy(journal->recent, free);
		journal->recent = NULL;
		journal->recent_count = 1;
	}
	*kept = *event;
	must(tsearch(kept, &journal->recent, net_event_compare));
	event->count = 1;
	append(journal, &(net_events){ event, 1 });
	/* Browsers try QUIC first and then get through over TCP, so that is not worth a word. */
	if (net_outcome_is_refusal(event->outcome) &&
	    !(event->protocol == NET_UDP && event->port == QUIC_PORT))
		note_refusal(journal, event);
}

void journal_record(struct gateway *gateway, const struct target *target, enum net_outcome outcome)
{
	struct journal *journal = gateway->journal;
	struct net_event event = target_event(target, outcome);

	event.first = event.last = time(NULL);

	struct net_event **known = tfind(&event, &journal->recent, net_event_compare);

	if (!known) {
		record_first(journal, &event);
		return;
	}
	(*known)->count++;
	(*known)->last = event.last;
	if (!journal->timer_set)
		gateway_wait(gateway, &journal->timer, -1, 0, REPEAT_DELAY_MS, on_timer, journal);
	journal->timer_set = true;
}

void journal_forgive(struct gateway *gateway, const struct destination *allowed)
{
	net_events *refusals = &gateway->journal->refusals;
	size_t kept = 0;

	list_each (event, refusals) {
		struct in6_addr address;
		bool known = address_parse(event->address.text, &address);

		if (!destination_matches(allowed, event->name, known ? &address : NULL,
					 event->port))
			refusals->items[kept++] = *event;
	}
	refusals->count = kept;
}

static void sum_up(const struct gateway *gateway)
{
	const net_events *refusals = &gateway->journal->refusals;
	struct buffer refused = { 0 }, options = { 0 };

	for (size_t i = 0; i < refusals->count && i < REFUSALS_SHOWN; i++) {
		auto_free char *destination = net_event_destination(&refusals->items[i]);
		auto_free char *option = net_event_option(&refusals->items[i]);

		buffer_format(&refused, "%s%s", i ? ", " : "", destination);
		if (option)
			buffer_format(&options, " %s", option);
	}
	if (refusals->count > REFUSALS_SHOWN)
		buffer_format(&refused, " and %s%zu more",
			      refusals->count == REFUSALS_MAX ? "at least " : "",
			      refusals->count - REFUSALS_SHOWN);
	gateway_notice(gateway, "the network refused %s (`dev-sandbox log` says why)",
		       refused.data);
	if (options.length)
		gateway_notice(gateway, "to allow that:%s", options.data);
	free(refused.data);
	free(options.data);
}

void journal_close(struct gateway *gateway)
{
	write_repeats(gateway->journal);
	if (gateway->journal->refusals.count)
		sum_up(gateway);
}

void journal_open(struct gateway *gateway, int log_fd)
{
	gateway->journal = allocate(struct journal);
	gateway->journal->gateway = gateway;
	gateway->journal->fd = log_fd;
}
