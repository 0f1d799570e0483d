/*
 * Directory listings, remembered between runs. No name can be added to a directory without
 * changing its ctime, which the sandbox cannot set, so one stat tells whether a listing still
 * holds.
 */
#pragma once

#include <string.h>

#include "base/text.h"
#include "guard/site.h"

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

/*
 * A name is notable if it matches the first part of one of the patterns (pattern.h). A cache that
 * is missing or damaged only costs time, so neither of these fails.
 */
struct listings *listings_open(const struct site *site, const strings *notable);
void listings_close(struct listings *listings);

/*
 * The names in a directory; without `whole`, files that are not notable may be left out. `*stamp`
 * changes when the names do. NULL with errno set if it cannot be read or searched.
 */
const char *listings_get(struct listings *listings, const char *path, bool whole, uint64_t *stamp);

/*
 * A note on a file, which lasts until the file changes. Make it only while no sandbox runs: a
 * write to a page that is mapped and dirty already does not change the ctime.
 */
void listings_note(struct listings *listings, const char *path, const char *note);
bool listings_has_note(struct listings *listings, const char *path, const char *note);
