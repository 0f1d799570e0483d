#include "net/gateway/lookup.h"

#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <resolv.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "base/memory.h"
#include "net/gateway/child.h"
#include "net/gateway/confine.h"

enum {
	THREADS_MAX = 64,
	STACK_SIZE = 512 * 1024,
};

struct pool {
	int fd;
	atomic_int threads, idle;
};

/* These two return the size of what they found. */
static size_t find_addresses(const char *name, struct lookup_reply *reply)
{
	struct addrinfo wanted = { .ai_socktype = SOCK_STREAM }, *found = NULL;
	int result = getaddrinfo(name, NULL, &wanted, &found);
	size_t count = 0;

	if (result != 0) {
		reply->code = result == EAI_NONAME   ? ns_r_nxdomain
			      : result == EAI_NODATA ? ns_r_noerror
						     : ns_r_servfail;
		return 0;
	}
	for (struct addrinfo *next = found; next && count < LOOKUP_ADDRESSES_MAX;
	     next = next->ai_next)
		reply->addresses[count++] = endpoint_from_socket((void *)next->ai_addr).address;
	freeaddrinfo(found);
	return count * sizeof *reply->addresses;
}

static size_t find_records(const struct lookup_request *request, struct lookup_reply *reply)
{
	uint8_t query[NS_PACKETSZ];
	int size = res_mkquery(ns_o_query, request->name, ns_c_in, request->type, NULL, 0, NULL,
			       query, sizeof query);

	if (size > 0)
		size = res_send(query, size, reply->message, sizeof reply->message);
	return size > 0 && size <= LOOKUP_MESSAGE_SIZE_MAX ? (size_t)size : 0;
}

static int add_thread(struct pool *pool);

static void *work(void *context)
{
	struct pool *pool = context;
	struct lookup_request request;
	struct lookup_reply reply;

	while (recv(pool->fd, &request, sizeof request, 0) == sizeof request) {
		if (--pool->idle == 0 && pool->threads < THREADS_MAX)
			add_thread(pool);
		request.name[sizeof request.name - 1] = '\0';
		reply.id = request.id;
		reply.code = ns_r_noerror;

		size_t size = request.type == LOOKUP_ADDRESSES
				      ? find_addresses(request.name, &reply)
				      : find_records(&request, &reply);

		pool->idle++;
		send(pool->fd, &reply, offsetof(struct lookup_reply, message) + size, MSG_NOSIGNAL);
	}
	_exit(0);
}

static int add_thread(struct pool *pool)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pool->threads++;
	pool->idle++;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);

	int failure = pthread_create(&thread, &attributes, work, pool);

	pthread_attr_destroy(&attributes);
	if (failure) {
		pool->threads--;
		pool->idle--;
	}
	return failure ? -1 : 0;
}

static int prepare(int kept_fd, struct error *err)
{
	return confine_resolver(err);
}

static void serve(int fd)
{
	static struct pool pool;

	pool.fd = fd;
	/* Every thread may be in a long look-up when the gateway ends, so this one watches for
	 * that. */
	if (add_thread(&pool) == 0)
		TEMP_FAILURE_RETRY(poll(&(struct pollfd){ .fd = fd, .events = POLLRDHUP }, 1, -1));
}

int lookup_start(const struct gateway *gateway, struct error *err)
{
	return child_start(gateway, &(struct child){ prepare, serve }, -1, err);
}
