#include "net/gateway/names.h"

#include <stdio.h>
#include <string.h>
#include <sys/queue.h>

#include "net/gateway/journal.h"
#include "net/gateway/upstream.h"
#include "net/gateway/wait.h"
#include "net/netlink.h"

enum {
	/* Past this many pairs of name and address, the one that was asked for longest ago goes. */
	ENTRIES_MAX = 16384,
	BUCKETS = 1024,
	/* Where there is a proxy, outside names often get no answer at all. */
	PROXIED_PATIENCE_MS = 2000,
	TYPE_HTTPS = 65,
};

/* The upper half of the range for benchmarks, which no real server has. */
static const struct in6_addr first_stand_in = ADDRESS_V4(198, 19, 0, 0);

struct name_entry {
	LIST_ENTRY(name_entry) in_bucket;
	TAILQ_ENTRY(name_entry) by_age;
	/* What the sandbox was told. */
	struct in6_addr given;
	bool stands_in;
	/* What a stand-in stands for, if the look-up gave anything, and in time. */
	struct in6_addr real;
	bool resolved, late;
	char name[];
};

LIST_HEAD(name_bucket, name_entry);

static const struct net_plan *net;
/* The host's routing table. */
static int route_fd;
/* In each, the most recent comes first. */
static struct name_bucket buckets[BUCKETS];
static TAILQ_HEAD(, name_entry) by_age = TAILQ_HEAD_INITIALIZER(by_age);
static size_t entry_count;
static uint16_t next_stand_in;

struct name_question {
	struct net_target target;
	answer_handler *handle;
	void *context;
};

static struct name_bucket *bucket_of(const struct in6_addr *address)
{
	unsigned hash = 0;

	for (size_t i = 0; i < sizeof address->s6_addr; i++)
		hash = hash * 257 + address->s6_addr[i];
	return &buckets[hash % BUCKETS];
}

static void forget(struct name_entry *entry)
{
	LIST_REMOVE(entry, in_bucket);
	TAILQ_REMOVE(&by_age, entry, by_age);
	entry_count--;
	free(entry);
}

static struct name_entry *remember(const char *name, const struct in6_addr *given)
{
	struct name_entry *entry = must(calloc(1, sizeof *entry + strlen(name) + 1)), *old;

	entry->given = *given;
	memcpy(entry->name, name, strlen(name) + 1);
	LIST_FOREACH (old, bucket_of(given), in_bucket)
		if (address_equal(&old->given, given) && text_equal(old->name, name))
			break;
	if (old || entry_count == ENTRIES_MAX)
		forget(old ? old : TAILQ_FIRST(&by_age));
	LIST_INSERT_HEAD(bucket_of(&entry->given), entry, in_bucket);
	TAILQ_INSERT_TAIL(&by_age, entry, by_age);
	entry_count++;
	return entry;
}

static struct name_entry *stand_in_of(const char *name)
{
	struct name_entry *entry;

	TAILQ_FOREACH (entry, &by_age, by_age)
		if (entry->stands_in && text_equal(entry->name, name))
			break;
	return entry;
}

static struct name_entry *stand_in_at(const struct in6_addr *given)
{
	struct name_entry *entry;

	LIST_FOREACH (entry, bucket_of(given), in_bucket)
		if (entry->stands_in && address_equal(&entry->given, given))
			break;
	return entry;
}

static struct in6_addr stand_in_for(const char *name, const struct answer *answer)
{
	struct name_entry *entry = stand_in_of(name);
	struct in6_addr given = entry ? entry->given : first_stand_in;

	/* There are four times as many of them as entries. */
	if (!entry)
		do
			given.s6_addr16[7] = htons(++next_stand_in);
		while (stand_in_at(&given));
	entry = remember(name, &given);
	entry->stands_in = true;
	entry->late = answer->late;
	entry->resolved = answer->count > 0;
	/* Servers on loopback mostly listen on IPv4, so that comes first. */
	for (size_t i = answer->count; i--;)
		if (i + 1 == answer->count || address_family(&answer->addresses[i]) == AF_INET)
			entry->real = answer->addresses[i];
	return given;
}

/* Names that are never the internet's. A proxy nearby might know where they lead. */
static bool is_local_name(const char *name)
{
	static const char *const domains[] = { "home.arpa", "internal", "local", "localdomain" };

	for (size_t i = 0; i < COUNT(domains); i++)
		if (name_is_below(name, domains[i]))
			return true;
	return !strchr(name, '.');
}

static bool is_for_proxy(const struct net_target *target)
{
	struct net_target nearby = *target;

	nearby.place = PLACE_PRIVATE;
	return upstream_for(target) &&
	       (!is_local_name(target->name) || policy_judge(net, &nearby).outcome == NET_REACHED);
}

static bool needs_stand_in(struct net_target target, const struct answer *answer)
{
	/* Else a flood of look-ups would get any private name past the host's resolver. */
	if (!answer->count)
		return answer->code != ns_r_refused && is_for_proxy(&target);
	target.unresolved = false;
	for (size_t i = 0; i < answer->count; i++) {
		target.to.address = answer->addresses[i];
		target.place = place_of(route_fd, &target.to.address);
		if (target.place == PLACE_LOOPBACK ? !policy_judge(net, &target).rule
						   : !upstream_for(&target))
			return false;
	}
	return true;
}

static void on_addresses(const struct answer *answer, void *context)
{
	auto_free struct name_question *question = context;
	const char *name = question->target.name;

	if (needs_stand_in(question->target, answer)) {
		struct in6_addr given = stand_in_for(name, answer);

		question->handle(&(struct answer){ .addresses = &given, .count = 1 },
				 question->context);
		return;
	}
	for (size_t i = 0; i < answer->count; i++)
		remember(name, &answer->addresses[i]);
	question->handle(answer, question->context);
}

static void find_addresses(struct name_question asked)
{
	struct name_question *question = allocate(struct name_question);
	const char *name = asked.target.name;
	bool proxied = is_for_proxy(&asked.target);
	const struct name_entry *known = proxied ? stand_in_of(name) : NULL;

	*question = asked;
	if (known && known->late)
		on_addresses(&(struct answer){ .late = true }, question);
	else
		resolver_ask(name, LOOKUP_ADDRESSES, proxied ? PROXIED_PATIENCE_MS : 0,
			     on_addresses, question);
}

void names_resolve(const char *name, uint16_t type, answer_handler *handle, void *context)
{
	struct name_question question = { { .protocol = NET_DNS, .unresolved = true },
					  handle,
					  context };
	struct in6_addr loopback[] = { address_loopback(AF_INET), address_loopback(AF_INET6) };

	snprintf(question.target.name, sizeof question.target.name, "%s", name);
	if (name_is_localhost(name)) {
		handle(&(struct answer){ .addresses = loopback, .count = COUNT(loopback) },
		       context);
	} else if (!policy_may_look_up(net, name)) {
		/* Programs look addresses up in reverse for display, not to connect. */
		if (type != ns_t_ptr)
			journal_record(&question.target, NET_UNLISTED);
		handle(&(struct answer){ .code = ns_r_nxdomain }, context);
	} else if (type == LOOKUP_ADDRESSES) {
		find_addresses(question);
	} else if (type == TYPE_HTTPS && (net->mode == NET_ALLOWLIST || upstream_exists())) {
		/* These records bring their own addresses, and keys that hide the site. */
		handle(&(struct answer){ 0 }, context);
	} else {
		resolver_ask(name, type, 0, handle, context);
	}
}

void names_locate(const struct destination *host, answer_handler *handle, void *context)
{
	if (host->kind == DESTINATION_NAME)
		names_resolve(host->name, LOOKUP_ADDRESSES, handle, context);
	else
		handle(&(struct answer){ .addresses = &host->prefix.address, .count = 1 }, context);
}

static struct net_verdict judge_as(const char *name, struct net_target *target)
{
	*stpncpy(target->name, name, sizeof target->name - 1) = '\0';
	return policy_judge(net, target);
}

struct net_verdict names_judge(enum net_protocol protocol, const char *name,
			       const struct endpoint *dialled, struct net_target *target)
{
	const struct name_entry *entry = stand_in_at(&dialled->address);

	*target = (struct net_target){ .protocol = protocol, .to = *dialled };
	if (entry) {
		name = entry->name;
		target->to.address = entry->real;
		target->unresolved = !entry->resolved;
		target->whole_name = true;
	}
	if (!target->unresolved)
		target->place = place_of(route_fd, &target->to.address);
	if (name)
		return judge_as(name, target);
	LIST_FOREACH (entry, bucket_of(&dialled->address), in_bucket) {
		if (!address_equal(&entry->given, &dialled->address))
			continue;

		struct net_verdict verdict = judge_as(entry->name, target);

		if (verdict.outcome == NET_REACHED)
			return verdict;
		name = name ? name : entry->name;
	}
	return judge_as(name ? name : "", target);
}

bool names_may_look_up(const char *name)
{
	return policy_may_look_up(net, name);
}

int names_open(const struct net_plan *plan, struct error *err)
{
	net = plan;
	if (resolver_open(err) < 0 || upstream_open(plan, err) < 0)
		return -1;
	route_fd = netlink_open(NETLINK_ROUTE);
	return route_fd < 0 ? error_errno(err, "cannot open the host's routing table") : 0;
}
