/* The gateway's side of look-ups. No policy applies here: for the sandbox's names, see names.h. */
#pragma once

#include "net/destination.h"
#include "net/gateway/lookup.h"

/* It lasts only for the call that it is given to. */
struct answer {
	/* ns_r_refused: there were too many look-ups to start this one. */
	ns_rcode code;
	/* The patience ran out. */
	bool late;
	/* For LOOKUP_ADDRESSES. */
	const struct in6_addr *addresses;
	size_t count;
	/* For other types: a whole DNS reply, or nothing. */
	const uint8_t *message;
	size_t size;
};

typedef void answer_handler(const struct answer *answer, void *context);

/* Starts the child of lookup.h. */
int resolver_open(struct error *err);
void resolver_close(void);

/* Calls `handle` exactly once, perhaps before it returns. `patience_ms` is 0 for no limit. */
void resolver_ask(const char *name, uint16_t type, int patience_ms, answer_handler *handle,
		  void *context);
