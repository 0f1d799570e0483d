/* Tries what a launch needs of the kernel, one thing at a time, each in a process of its own. */
#pragma once

/* Each needs those before it, except that the last two stand alone. */
enum probe {
	PROBE_USER_NAMESPACE,
	PROBE_OTHER_NAMESPACES,
	PROBE_MOUNTS,
	PROBE_PROC,
	PROBE_SECCOMP,
	PROBE_NETWORK_NAMESPACE,
	PROBE_COUNT
};

extern const char *const probe_names[PROBE_COUNT];

/* These return 0, or the errno of what failed. */
int probe_try(enum probe probe);
/* Calls `attempt`, which fails with errno set, with every capability in the new `namespaces`. */
int probe_run(int namespaces, int (*attempt)(const void *context), const void *context);
