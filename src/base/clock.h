/* The time of day, and the times of files. */
#pragma once

#include <stdint.h>
#include <time.h>

/* Nanoseconds since 1970. The sandbox can give a file any time, so this may wrap. */
static inline int64_t clock_ns(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

int64_t clock_now_ns(void);

/* A moment by strftime()'s `format`, in the user's time zone or in UTC. Allocated. */
char *clock_local(const char *format, time_t moment);
char *clock_utc(const char *format, time_t moment);
