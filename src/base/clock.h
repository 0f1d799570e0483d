/* The time of day, and the times of files. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Nanoseconds since 1970. The sandbox can give a file any time, so this may wrap. */
int64_t clock_ns(struct timespec time);
int64_t clock_now_ns(void);

/* A moment by strftime()'s `format`, in the user's time zone or in UTC. Allocated. */
char *clock_local(const char *format, time_t moment);
char *clock_utc(const char *format, time_t moment);
