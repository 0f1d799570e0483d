/*
 * Reading a transcript, which is in Claude's or Codex's JSON lines. A sandbox may have written it,
 * so all of it is mere text.
 */
#pragma once

#include <sys/types.h>

#include "base/text.h"

#define TRANSCRIPT_SUFFIX ".jsonl"

enum {
	TRANSCRIPT_LINE_MAX = 64 << 20
};

/* The lines from `offset` to `end`. The rest starts zeroed, and the caller frees `held.data`. */
struct transcript_lines {
	int fd;
	off_t offset, end;
	/* Of the latest line: its length without the newline, and whether it had one. */
	size_t length;
	bool complete;
	struct buffer held;
	size_t taken;
};

/* The next line, which lasts until the next call; or NULL. One that is too long comes in pieces. */
char *transcript_next_line(struct transcript_lines *lines);

/*
 * Where the conversation took place: the first "cwd" at the top of a line or in its "payload". With
 * a `project` that this lies in, it is the first later one that leaves the project, if there is
 * one. Allocated; NULL if there is none near the start.
 */
char *transcript_directory(int fd, off_t size, const char *project);

/* For a list of conversations. The strings are allocated, or NULL if the file does not say. */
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
