/* Counts the TCP connections, in any state, against what the gateway's descriptors allow. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

void quota_open(size_t limit);

/* Each connection is counted once and released once, even one that is beyond the limit. */
void quota_count(void);
void quota_release(void);
bool quota_is_exceeded(void);

/* Accepts a connection and counts it. Beyond the limit it is reset, and the result is -1. */
int quota_accept(int listener_fd);
