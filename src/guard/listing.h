/*
 * Directory listings, remembered between runs. No name can be added to a directory without
 * changing its ctime, which the sandbox cannot set, so one stat tells whether a listing still
 * holds.
 */
#pragma once

#include <string.h>
#include <time.h>

#include "base/text.h"

/* A listing is a run of names, each with one of these before it and a NUL after, and then a NUL. */
enum listed {
	LISTED_FILE = 'f',
	LISTED_LINK = 'l',
	LISTED_DIRECTORY = 'd',
	/* A directory whose name is not notable. */
	LISTED_PLAIN = 'p',
};

static inline const char *listing_next(const char *item)
{
	return item + strlen(item) + 1;
}

struct listings {
	int project_fd;
	bool (*notable)(const char *name, const void *context);
	const void *context;
	/* Differs when `notable` does. */
	uint64_t version;

	/* The rest is private. */
	char *cache;
	size_t cache_size;
	LIST(struct listing) known;
	/* A hash table of positions in `known`, counted from 1. */
	uint32_t *slots;
	size_t slot_count;
	struct timespec began;
	bool changed;
};

/* A cache that is missing or damaged only costs time, so neither of these fails. */
void listings_open(struct listings *listings, int guard_fd);
void listings_close(struct listings *listings, int guard_fd);

/*
 * The names in a directory; without `whole`, files that are not notable may be left out. `*stamp`
 * changes when the names do. NULL with errno set if it cannot be read or searched.
 */
const char *listings_get(struct listings *listings, const char *path, bool whole, uint64_t *stamp);

/* Whether a file passes `test`. That it did is remembered in the same way. */
bool listings_passes(struct listings *listings, const char *path, bool (*test)(int fd));
