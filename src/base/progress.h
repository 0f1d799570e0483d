/* A line on the terminal for work that has taken more than a second. It uses SIGALRM. */
#pragma once

#include <stdint.h>

/* `activity` must last until progress_end(). Calling it again starts a new count. */
void progress_begin(const char *activity);
/* Counts one more file; more bytes. */
void progress_step(void);
void progress_add_bytes(uint64_t count);
/* Clears the line. say() may be called before this, but nothing else may print. */
void progress_end(void);
