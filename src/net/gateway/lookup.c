#include "net/gateway/lookup.h"

#include <netdb.h>
#include <pthread.h>
#include <resolv.h>
#include <stdatomic.h>

#include "net/gateway/child.h"
#include "net/gateway/confine.h"

enum {
	STACK_SIZE = 512 * 1024
};

struct pool {
	int fd;
	pthread_attr_t attributes;
	atomic_int threads, busy;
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

/* One thread is always idle, to take the next request or see that the gateway has ended. */
static void *work(void *context)
{
	struct pool *pool = context;
	struct lookup_request request;
	struct lookup_reply reply;
	pthread_t thread;

	while (recv(pool->fd, &request, sizeof request, 0) == sizeof request) {
		size_t size = 0;

		request.name[sizeof request.name - 1] = '\0';
		reply.id = request.id;
		reply.code = ns_r_noerror;
		if (++pool->busy >= pool->threads) {
			if (pthread_create(&thread, &pool->attributes, work, pool) == 0)
				pool->threads++;
			else
				reply.code = ns_r_refused;
		}
		if (reply.code == ns_r_noerror)
			size = request.type == LOOKUP_ADDRESSES
				       ? find_addresses(request.name, &reply)
				       : find_records(&request, &reply);
		pool->busy--;
		send(pool->fd, &reply, offsetof(struct lookup_reply, message) + size, MSG_NOSIGNAL);
	}
	_exit(0);
}

static int prepare(int kept_fd, struct error *err)
{
	return confine_resolver(err);
}

static void serve(int fd)
{
	static struct pool pool;

	pool.fd = fd;
	pthread_attr_init(&pool.attributes);
	pthread_attr_setstacksize(&pool.attributes, STACK_SIZE);
	pool.threads = 1;
	work(&pool);
}

int lookup_start(const struct gateway *gateway, struct error *err)
{
	return child_start(gateway, &(struct child){ prepare, serve }, -1, err);
}
