/*
 * Directory listings, remembered between runs. No name can be added to a directory without
 * changing its ctime, which the sandbox cannot set, so one stat tells whether a listing still
 * holds. Of plain files only the notable ones are remembered.
 */
#pragma once

#include <string.h>
#include <time.h>

#include "base/text.h"

/* A listing is a run of names, each with a DT_ type before it and a NUL after, and then a NUL. */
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
	LIST(struct listing) known;
	/* A hash table of positions in `known`, counted from 1. */
	uint32_t *slots;
	size_t slot_count;
	struct timespec began;
	bool changed;
};

/* A cache that is missing or damaged only costs time, so neither of these fails. */
void listings_load(struct listings *listings, int guard_fd);
void listings_save(struct listings *listings, int guard_fd);

/*
 * The names in a directory: with `whole`, all of them. `*stamp` changes when they do. NULL with
 * errno set if it cannot be read or searched.
 */
const char *listings_get(struct listings *listings, const char *path, bool whole, uint64_t *stamp);
