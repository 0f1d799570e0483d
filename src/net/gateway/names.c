#include "net/gateway/names.h"

#include <stdio.h>
#include <string.h>
#include <sys/queue.h>

#include "net/gateway/journal.h"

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

struct entry {
	LIST_ENTRY(entry) in_bucket;
	TAILQ_ENTRY(entry) by_age;
	/* What the sandbox was told. */
	struct in6_addr given;
	bool stands_in;
	/* What a stand-in stands for, if the look-up gave anything, and in time. */
	struct in6_addr real;
	bool resolved, late;
	char name[];
};

LIST_HEAD(bucket, entry);

struct names {
	/* The most recent first. */
	struct bucket buckets[BUCKETS];
	TAILQ_HEAD(, entry) by_age;
	size_t count;
	uint16_t next_stand_in;
};

struct question {
	struct gateway *gateway;
	struct target target;
	answer_handler *handle;
	void *context;
};

static struct bucket *bucket_of(struct names *names, const struct in6_addr *address)
{
	unsigned hash = 0;

	for (size_t i = 0; i < sizeof address->s6_addr; i++)
		hash = hash * 257 + address->s6_addr[i];
	return &names->buckets[hash % BUCKETS];
}

static void forget(struct names *names, struct entry *entry)
{
	LIST_REMOVE(entry, in_bucket);
	TAILQ_REMOVE(&names->by_age, entry, by_age);
	names->count--;
	free(entry);
}

static struct entry *remember(struct names *names, const char *name, const struct in6_addr *given)
{
	struct entry *entry = must(calloc(1, sizeof *entry + strlen(name) + 1)), *old;

	entry->given = *given;
	memcpy(entry->name, name, strlen(name) + 1);
	LIST_FOREACH (old, bucket_of(names, given), in_bucket)
		if (address_equal(&old->given, given) && text_equal(old->name, name))
			break;
	if (old || names->count == ENTRIES_MAX)
		forget(names, old ? old : TAILQ_FIRST(&names->by_age));
	LIST_INSERT_HEAD(bucket_of(names, &entry->given), entry, in_bucket);
	TAILQ_INSERT_TAIL(&names->by_age, entry, by_age);
	names->count++;
	return entry;
}

static struct entry *stand_in_of(struct names *names, const char *name)
{
	struct entry *entry;

	TAILQ_FOREACH (entry, &names->by_age, by_age)
		if (entry->stands_in && text_equal(entry->name, name))
			break;
	return entry;
}

static struct entry *stand_in_at(struct names *names, const struct in6_addr *given)
{
	struct entry *entry;

	LIST_FOREACH (entry, bucket_of(names, given), in_bucket)
		if (entry->stands_in && address_equal(&entry->given, given))
			break;
	return entry;
}

static struct in6_addr stand_in_for(struct names *names, const char *name,
				    const struct answer *answer)
{
	struct entry *entry = stand_in_of(names, name);
	struct in6_addr given = entry ? entry->given : first_stand_in;

	/* There are four times as many of them as entries. */
	if (!entry)
		do
			given.s6_addr16[7] = htons(++names->next_stand_in);
		while (stand_in_at(names, &given));
	entry = remember(names, name, &given);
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

static bool is_for_proxy(const struct gateway *gateway, const struct target *target)
{
	struct target nearby = *target;

	nearby.place = PLACE_PRIVATE;
	return upstream_for(&gateway->upstream, target) &&
	       (!is_local_name(target->name) ||
		policy_judge(&gateway->net, &nearby).outcome == NET_REACHED);
}

static bool needs_stand_in(struct gateway *gateway, struct target target,
			   const struct answer *answer)
{
	/* Else a flood of look-ups would get any private name past the host's resolver. */
	if (!answer->count)
		return answer->code != ns_r_refused && is_for_proxy(gateway, &target);
	target.unresolved = false;
	for (size_t i = 0; i < answer->count; i++) {
		target.to.address = answer->addresses[i];
		target.place = place_of(gateway->route_fd, &target.to.address);
		if (target.place == PLACE_LOOPBACK ? !policy_judge(&gateway->net, &target).rule
						   : !upstream_for(&gateway->upstream, &target))
			return false;
	}
	return true;
}

static void on_addresses(const struct answer *answer, void *context)
{
	auto_free struct question *question = context;
	struct gateway *gateway = question->gateway;
	const char *name = question->target.name;

	if (needs_stand_in(gateway, question->target, answer)) {
		struct in6_addr given = stand_in_for(gateway->names, name, answer);

		question->handle(&(struct answer){ .addresses = &given, .count = 1 },
				 question->context);
		return;
	}
	for (size_t i = 0; i < answer->count; i++)
		remember(gateway->names, name, &answer->addresses[i]);
	question->handle(answer, question->context);
}

static void find_addresses(struct question asked)
{
	struct question *question = allocate(struct question);
	const char *name = asked.target.name;
	bool proxied = is_for_proxy(asked.gateway, &asked.target);
	const struct entry *known = proxied ? stand_in_of(asked.gateway->names, name) : NULL;

	*question = asked;
	if (known && known->late)
		on_addresses(&(struct answer){ .late = true }, question);
	else
		resolver_ask(asked.gateway, name, LOOKUP_ADDRESSES,
			     proxied ? PROXIED_PATIENCE_MS : 0, on_addresses, question);
}

void names_resolve(struct gateway *gateway, const char *name, uint16_t type, answer_handler *handle,
		   void *context)
{
	struct question question = {
		gateway, { .protocol = NET_DNS, .unresolved = true }, handle, context
	};
	struct in6_addr loopback[] = { address_loopback(AF_INET), address_loopback(AF_INET6) };

	snprintf(question.target.name, sizeof question.target.name, "%s", name);
	if (name_is_localhost(name)) {
		handle(&(struct answer){ .addresses = loopback, .count = COUNT(loopback) },
		       context);
	} else if (!policy_may_look_up(&gateway->net, name)) {
		/* Programs look addresses up in reverse for display, not to connect. */
		if (type != ns_t_ptr)
			journal_record(gateway, &question.target, NET_UNLISTED);
		handle(&(struct answer){ .code = ns_r_nxdomain }, context);
	} else if (type == LOOKUP_ADDRESSES) {
		find_addresses(question);
	} else if (type == TYPE_HTTPS &&
		   (gateway->net.mode == NET_ALLOWLIST || gateway->upstream.plain.at.port)) {
		/* These records bring their own addresses, and keys that hide the site. */
		handle(&(struct answer){ 0 }, context);
	} else {
		resolver_ask(gateway, name, type, 0, handle, context);
	}
}

void names_locate(struct gateway *gateway, const struct destination *host, answer_handler *handle,
		  void *context)
{
	if (host->kind == DESTINATION_NAME)
		names_resolve(gateway, host->name, LOOKUP_ADDRESSES, handle, context);
	else
		handle(&(struct answer){ .addresses = &host->prefix.address, .count = 1 }, context);
}

static struct verdict judge_as(const struct gateway *gateway, const char *name,
			       struct target *target)
{
	*stpncpy(target->name, name, sizeof target->name - 1) = '\0';
	return policy_judge(&gateway->net, target);
}

struct verdict names_judge(struct gateway *gateway, enum net_protocol protocol, const char *name,
			   const struct endpoint *dialled, struct target *target)
{
	const struct entry *entry = stand_in_at(gateway->names, &dialled->address);

	*target = (struct target){ .protocol = protocol, .to = *dialled };
	if (entry) {
		name = entry->name;
		target->to.address = entry->real;
		target->unresolved = !entry->resolved;
		target->whole_name = true;
	}
	if (!target->unresolved)
		target->place = place_of(gateway->route_fd, &target->to.address);
	if (name)
		return judge_as(gateway, name, target);
	LIST_FOREACH (entry, bucket_of(gateway->names, &dialled->address), in_bucket) {
		if (!address_equal(&entry->given, &dialled->address))
			continue;

		struct verdict verdict = judge_as(gateway, entry->name, target);

		if (verdict.outcome == NET_REACHED)
			return verdict;
		name = name ? name : entry->name;
	}
	return judge_as(gateway, name ? name : "", target);
}

void names_open(struct gateway *gateway)
{
	gateway->names = allocate(struct names);
	TAILQ_INIT(&gateway->names->by_age);
}
