#include "net/gateway/resolver.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "net/gateway/wait.h"
#include "net/socket.h"

enum {
	WAITERS_MAX = 8192,
};

struct lookup_waiter {
	answer_handler *handle;
	void *context;
};

/* Those who ask the same meanwhile share it: clients ask for A and AAAA at once. */
struct pending_lookup {
	char name[NAME_SIZE];
	uint16_t type;
	int patience_ms;
	bool late;
	struct event timer;
	LIST(struct lookup_waiter) waiters;
};

static int child_fd = -1;
static size_t waiter_count;
/* A look-up's place here is its number. */
static struct pending_lookup *pendings[LOOKUPS_MAX];

static const struct answer too_many = { .code = ns_r_refused };
static const struct answer late = { .code = ns_r_servfail, .late = true };

static void tell_waiters(struct pending_lookup *pending, const struct answer *answer)
{
	list_each (waiter, &pending->waiters)
		waiter->handle(answer, waiter->context);
	waiter_count -= pending->waiters.count;
	pending->waiters.count = 0;
}

static void on_late(int fd, short what, void *context)
{
	struct pending_lookup *pending = context;

	pending->late = true;
	tell_waiters(pending, &late);
}

static void on_reply(int fd, short what, void *context)
{
	struct in6_addr addresses[LOOKUP_ADDRESSES_MAX];
	struct message reply;

	/* The child has died. The supervisor tells the user that the network has. */
	if (message_receive(fd, &reply) <= 0 || reply.value < 0 || reply.value >= LOOKUPS_MAX ||
	    !pendings[reply.value])
		_exit(STATUS_FAILED);
	message_close_fds(&reply);

	struct pending_lookup *pending = pendings[reply.value];
	struct answer answer = { .code = (ns_rcode)reply.type };

	if (pending->type == LOOKUP_ADDRESSES) {
		answer.count = MIN(reply.length / sizeof *addresses, LOOKUP_ADDRESSES_MAX);
		answer.addresses = memcpy(addresses, reply.text, answer.count * sizeof *addresses);
	} else {
		answer.message = (const uint8_t *)reply.text;
		answer.size = reply.length;
	}
	pendings[reply.value] = NULL;
	if (pending->patience_ms)
		event_del(&pending->timer);
	tell_waiters(pending, &answer);
	free(pending->waiters.items);
	free(pending);
}

static struct pending_lookup *find_or_send(const char *name, uint16_t type, int patience_ms)
{
	struct message request = { type, LOOKUPS_MAX };

	for (int32_t number = 0; number < LOOKUPS_MAX; number++) {
		struct pending_lookup *other = pendings[number];

		if (!other)
			request.value = number;
		else if (other->type == type && other->patience_ms == patience_ms &&
			 text_equal(other->name, name))
			return other;
	}
	snprintf(request.text, sizeof request.text, "%s", name);
	if (request.value == LOOKUPS_MAX || message_send(child_fd, &request) < 0)
		return NULL;

	struct pending_lookup *pending = pendings[request.value] = allocate(struct pending_lookup);

	snprintf(pending->name, sizeof pending->name, "%s", name);
	pending->type = type;
	pending->patience_ms = patience_ms;
	if (patience_ms)
		wait_for(&pending->timer, -1, 0, patience_ms, on_late, pending);
	return pending;
}

void resolver_ask(const char *name, uint16_t type, int patience_ms, answer_handler *handle,
		  void *context)
{
	struct pending_lookup *pending = find_or_send(name, type, patience_ms);

	if (!pending || waiter_count == WAITERS_MAX) {
		handle(&too_many, context);
	} else if (pending->late) {
		handle(&late, context);
	} else {
		list_add(&pending->waiters, (struct lookup_waiter){ handle, context });
		waiter_count++;
	}
}

int resolver_open(struct error *err)
{
	child_fd = lookup_start(err);
	if (child_fd < 0)
		return -1;
	/* The kernel counts about a kilobyte for each request. */
	socket_set(child_fd, SOL_SOCKET, SO_SNDBUF, LOOKUPS_MAX * 1024);
	fcntl(child_fd, F_SETFL, O_NONBLOCK);
	wait_readable(child_fd, on_reply, NULL);
	return 0;
}

void resolver_close(void)
{
	close(take_fd(&child_fd));
}
