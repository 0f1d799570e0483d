/* One line on the terminal that tells how far a long job is. Elsewhere nothing is printed. */
#pragma once

#include <stdint.h>

struct progress {
	/* Such as "saving". */
	const char *doing;
	uint64_t files;
	uint64_t bytes;
	/* 0 to 100; shown if it is not 0. */
	unsigned percent;
	int64_t due_ms;
};

void progress_add(struct progress *progress, uint64_t files, uint64_t bytes);
/* Wipes the line, so that a message can be printed. */
void progress_clear(struct progress *progress);
