/* The launcher's event loop: a few descriptors and timers over poll(). Empty when zeroed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* Its owner may change `fd`, `events` and the deadline at any time, also from a handler. */
struct watch {
	/* Not polled while negative, or while `events` is 0. */
	int fd;
	short events;
	/* On the clock of loop_now_ms(); 0 for none. It is cleared when it passes. */
	int64_t deadline_ms;
	/* `ready` is poll()'s revents, or 0 when the deadline passed. */
	void (*handle)(struct watch *watch, short ready);
	void *context;
	/* Set it, with `fd` negative and no deadline, to have the loop free this watch. */
	bool removed;
};

struct loop {
	LIST(struct watch *) watches;
};

int64_t loop_now_ms(void);
/* The loop keeps a copy of `watch`, and returns it. */
struct watch *loop_add(struct loop *loop, struct watch watch);
/* Waits until something is ready, and calls its handlers. */
void loop_step(struct loop *loop);
