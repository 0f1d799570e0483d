/*
 * What a list of conversations needs from one transcript, in Claude's or Codex's JSON lines. Only
 * the two ends of the file are read. A sandbox may have written it, so all of it is mere text.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* The strings are allocated, or NULL when the transcript does not say. */
struct transcript {
	char *directory;
	/* The name that the user or the agent gave it, or else the start of the first prompt. */
	char *title;
	/* An agent started it for a part of its own work. */
	bool delegated;
};

enum transcript_ends {
	TRANSCRIPT_START,
	/* Claude appends titles as it goes. */
	TRANSCRIPT_BOTH_ENDS,
};

struct transcript transcript_read(int fd, off_t size, enum transcript_ends ends);

/* The first string under `key` in a line of JSON, as a title: allocated, or NULL. */
char *transcript_title(const char *line, const char *key);
