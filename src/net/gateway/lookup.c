#include "net/gateway/lookup.h"

#include <netdb.h>
#include <pthread.h>
#include <resolv.h>
#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"
#include "net/address.h"
#include "net/child.h"
#include "net/confine.h"

enum {
	STACK_SIZE = 512 * 1024
};

struct lookup_pool {
	int fd;
	pthread_attr_t attributes;
	atomic_int threads, busy;
};

/* These two return the size of what they found. */
static size_t find_addresses(const char *name, struct message *reply)
{
	struct addrinfo wanted = { .ai_socktype = SOCK_STREAM }, *found = NULL;
	int result = getaddrinfo(name, NULL, &wanted, &found);
	struct in6_addr addresses[LOOKUP_ADDRESSES_MAX];
	size_t count = 0;

	if (result != 0) {
		reply->type = result == EAI_NONAME   ? ns_r_nxdomain
			      : result == EAI_NODATA ? ns_r_noerror
						     : ns_r_servfail;
		return 0;
	}
	for (struct addrinfo *next = found; next && count < LOOKUP_ADDRESSES_MAX;
	     next = next->ai_next)
		addresses[count++] = endpoint_from_socket((void *)next->ai_addr).address;
	freeaddrinfo(found);
	memcpy(reply->text, addresses, count * sizeof *addresses);
	return count * sizeof *addresses;
}

static size_t find_records(const struct message *request, struct message *reply)
{
	uint8_t query[NS_PACKETSZ];
	int size = res_mkquery(ns_o_query, request->text, ns_c_in, request->type, NULL, 0, NULL,
			       query, sizeof query);

	if (size > 0)
		size = res_send(query, size, (uint8_t *)reply->text, sizeof reply->text);
	return size > 0 && (size_t)size < sizeof reply->text ? (size_t)size : 0;
}

/* One thread is always idle, to take the next request or see that the gateway has ended. */
static void *work(void *context)
{
	struct lookup_pool *pool = context;
	struct message request;
	pthread_t thread;

	while (message_receive(pool->fd, &request) > 0) {
		struct message reply = { ns_r_noerror, request.value };
		size_t size = 0;

		message_close_fds(&request);
		if (++pool->busy >= pool->threads) {
			if (pthread_create(&thread, &pool->attributes, work, pool) == 0)
				pool->threads++;
			else
				reply.type = ns_r_refused;
		}
		if (reply.type == ns_r_noerror)
			size = request.type == LOOKUP_ADDRESSES
				       ? find_addresses(request.text, &reply)
				       : find_records(&request, &reply);
		pool->busy--;
		message_send_bytes(pool->fd, &reply, size);
	}
	_exit(0);
}

static int prepare(int kept_fd, struct error *err)
{
	return confine_resolver(err);
}

static void serve(int fd)
{
	static struct lookup_pool pool;

	pool.fd = fd;
	pthread_attr_init(&pool.attributes);
	pthread_attr_setstacksize(&pool.attributes, STACK_SIZE);
	pool.threads = 1;
	work(&pool);
}

int lookup_start(struct error *err)
{
	return child_start(&(struct child){ prepare, serve }, -1, err);
}
