/* libexec/dev-sandbox/guard does the guard's work whenever something has changed. */
#pragma once

#include "guard/site.h"

/* Its arguments are one of these tasks, and the project. */
#define HELPER_TAKE "take"
#define HELPER_SYNC "sync"
#define HELPER_CHECK "check"
#define HELPER_WATCH "watch"
#define HELPER_TELL "tell"
#define HELPER_ASK "ask"

/* Bits of its exit status. It has described a failure on standard error. */
enum {
	HELPER_HELD = 1,
	HELPER_FAILED = 2
};

/* Unless the task only talks to the user, the helper locks `site->guard_fd`, which it shares. */
pid_t helper_start(const struct site *site, const char *task, struct error *err);
/* Returns those bits. */
int helper_wait(pid_t pid);
