#include "base/loop.h"

#include <limits.h>
#include <poll.h>
#include <sys/param.h>
#include <time.h>

int64_t loop_now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

struct watch *loop_add(struct loop *loop, struct watch watch)
{
	struct watch *kept = must(malloc(sizeof *kept));

	*kept = watch;
	list_add(&loop->watches, kept);
	return kept;
}

static size_t free_removed(struct loop *loop)
{
	size_t kept = 0;

	list_each (watch, &loop->watches) {
		if ((*watch)->removed)
			free(*watch);
		else
			loop->watches.items[kept++] = *watch;
	}
	return loop->watches.count = kept;
}

void loop_step(struct loop *loop)
{
	size_t count = free_removed(loop);
	auto_free struct pollfd *polled = must(calloc(count + 1, sizeof *polled));
	int64_t now_ms = loop_now_ms(), wait_ms = INT_MAX;

	for (size_t i = 0; i < count; i++) {
		const struct watch *watch = loop->watches.items[i];

		polled[i].fd = watch->events ? watch->fd : -1;
		polled[i].events = watch->events;
		if (watch->deadline_ms)
			wait_ms = MIN(wait_ms, MAX(watch->deadline_ms - now_ms, 0));
	}
	if (poll(polled, count, (int)wait_ms) < 0)
		return;
	now_ms = loop_now_ms();
	for (size_t i = 0; i < count; i++) {
		struct watch *watch = loop->watches.items[i];

		/* An earlier handler may have changed what this one waits for. */
		if (polled[i].revents && watch->fd == polled[i].fd && watch->events)
			watch->handle(watch, polled[i].revents);
		if (watch->deadline_ms && watch->deadline_ms <= now_ms) {
			watch->deadline_ms = 0;
			watch->handle(watch, 0);
		}
	}
}
