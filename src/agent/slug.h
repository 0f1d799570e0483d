/* The name that Claude Code gives to a working directory's transcripts. Slugs collide. */
#pragma once

#include <stdbool.h>

/* A longer slug is cut here, and a hash of the path follows. */
enum {
	SLUG_PLAIN_MAX = 200
};

/* Allocated. */
char *slug_of(const char *directory);

/* Whether the transcripts of `project`, or of a directory in it, could be under this name. */
bool slug_may_be_in(const char *slug, const char *project);

/* Whether another directory on this machine has the slug that `project` has. */
bool slug_is_ambiguous(const char *project);
