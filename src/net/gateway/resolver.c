#include "net/gateway/resolver.h"

#include <stdio.h>
#include <sys/param.h>

#include "net/socket.h"

enum {
	WAITERS_MAX = 8192,
};

struct waiter {
	answer_handler *handle;
	void *context;
};

/* Those who ask the same meanwhile share it: clients ask for A and AAAA at once. */
struct pending {
	struct resolver *resolver;
	struct lookup_request request;
	int patience_ms;
	bool late;
	struct event timer;
	LIST(struct waiter) waiters;
};

struct resolver {
	size_t waiters;
	struct pending *pending[LOOKUPS_MAX];
};

static const struct answer too_many = { .code = ns_r_refused };
static const struct answer late = { .code = ns_r_servfail, .late = true };

static void tell_waiters(struct pending *pending, const struct answer *answer)
{
	list_each (waiter, &pending->waiters)
		waiter->handle(answer, waiter->context);
	pending->resolver->waiters -= pending->waiters.count;
	pending->waiters.count = 0;
}

static void on_late(int fd, short what, void *context)
{
	struct pending *pending = context;

	pending->late = true;
	tell_waiters(pending, &late);
}

static void on_reply(int fd, short what, void *context)
{
	struct resolver *resolver = context;
	struct lookup_reply reply;
	ssize_t length = recv(fd, &reply, sizeof reply, MSG_DONTWAIT);

	if (length < 0 && errno == EAGAIN)
		return;
	/* The child has died. The supervisor tells the user that the network has. */
	if (length < (ssize_t)offsetof(struct lookup_reply, message) || reply.id >= LOOKUPS_MAX ||
	    !resolver->pending[reply.id])
		_exit(STATUS_FAILED);

	struct pending *pending = resolver->pending[reply.id];
	size_t size = (size_t)length - offsetof(struct lookup_reply, message);
	struct answer answer = { .code = reply.code, .message = reply.message, .size = size };

	if (pending->request.type == LOOKUP_ADDRESSES)
		answer = (struct answer){ .code = reply.code,
					  .addresses = reply.addresses,
					  .count = MIN(size / sizeof *reply.addresses,
						       LOOKUP_ADDRESSES_MAX) };
	resolver->pending[reply.id] = NULL;
	if (pending->patience_ms)
		event_del(&pending->timer);
	tell_waiters(pending, &answer);
	free(pending->waiters.items);
	free(pending);
}

static struct pending *find_or_send(struct gateway *gateway, const char *name, uint16_t type,
				    int patience_ms)
{
	struct resolver *resolver = gateway->resolver;
	struct lookup_request request = { .id = LOOKUPS_MAX, .type = type };

	for (uint32_t id = 0; id < LOOKUPS_MAX; id++) {
		struct pending *other = resolver->pending[id];

		if (!other)
			request.id = id;
		else if (other->request.type == type && other->patience_ms == patience_ms &&
			 text_equal(other->request.name, name))
			return other;
	}
	snprintf(request.name, sizeof request.name, "%s", name);
	if (request.id == LOOKUPS_MAX ||
	    send(gateway->lookup_fd, &request, sizeof request, MSG_DONTWAIT) < 0)
		return NULL;

	struct pending *pending = resolver->pending[request.id] = allocate(struct pending);

	pending->resolver = resolver;
	pending->request = request;
	pending->patience_ms = patience_ms;
	if (patience_ms)
		gateway_wait(gateway, &pending->timer, -1, 0, patience_ms, on_late, pending);
	return pending;
}

void resolver_ask(struct gateway *gateway, const char *name, uint16_t type, int patience_ms,
		  answer_handler *handle, void *context)
{
	struct pending *pending = find_or_send(gateway, name, type, patience_ms);

	if (!pending || gateway->resolver->waiters == WAITERS_MAX) {
		handle(&too_many, context);
	} else if (pending->late) {
		handle(&late, context);
	} else {
		list_add(&pending->waiters, (struct waiter){ handle, context });
		gateway->resolver->waiters++;
	}
}

void resolver_open(struct gateway *gateway)
{
	gateway->resolver = allocate(struct resolver);
	/* The kernel counts about a kilobyte for each request. */
	socket_set(gateway->lookup_fd, SOL_SOCKET, SO_SNDBUF, LOOKUPS_MAX * 1024);
	gateway_watch(gateway, gateway->lookup_fd, on_reply, gateway->resolver);
}
