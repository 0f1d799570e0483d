/* A line on the terminal for work that has taken more than a second. */
#pragma once

/* `activity` must last until progress_end(). */
void progress_begin(const char *activity);
/* Counts one more file. */
void progress_step(void);
/* Clears the line. Call it before printing anything. */
void progress_end(void);
