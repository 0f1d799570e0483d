/*
 * Keeps the guarded directories and single files covered, while the host replaces, removes and
 * moves them. A change beneath a cover is the host's. In a place that the sandbox could reach
 * without one, a change may be either side's: see arrivals.h.
 */
#pragma once

#include "base/loop.h"
#include "guard/arrivals.h"
#include "guard/covers.h"

struct place {
	char *path;
	/* Open, so that its inode's number is not used again; -1 while it is missing. */
	int fd;
	struct stat status;
	ino_t parent_inode;
	cover_list covers;
	/* The sandbox may be able to write the host's files in it. */
	bool exposed;
	seen_files seen;
	/* The directories in it are watched. */
	bool searched;
	/* The host has just replaced this single file, and the events since are not all read. */
	struct content replaced;
	/* It was not exposed until the host renamed it; this is inotify's number for that. */
	uint32_t rename_cookie;
	/* Its cover is off for git. */
	bool lifted;
	/* Another sandbox has lifted it since the last look, so its file may be one that git wrote.
	 */
	bool lifted_elsewhere;
	/* When it is looked at next, and since when that has been put off; 0 for never. */
	int64_t due_ms, changed_ms;
};

typedef LIST(struct place *) place_list;

/* Covers the places that are known without a search. */
int places_start(struct guard *guard, struct loop *loop, struct error *err);
const place_list *places_all(void);
/* The first one that could not be covered, since the start. */
int places_check(struct error *err);

/* The search has found a place. `since` is as for arrivals_examine(). */
void places_found(const char *path, const struct timespec *since);
/* Something has happened at `path`, which may be a place, lie in one, or have some in it. */
void places_changed(const char *path);
/* Whether `path` lies in a place that is watched. */
bool places_is_exposed(const char *path);
/* `path` was removed, or renamed from or to. `cookie` is the same for both halves of a rename. */
void places_gone(const char *path, uint32_t cookie);
void places_renamed(const char *path, uint32_t cookie);
/* The file at `path` was written to. */
void places_written(const char *path);
/* Every event so far has been passed on. */
void places_caught_up(void);
/* Git has put `path` into its index, so the guard must know by now what is there. */
void places_examine_now(const char *path);
/* Whether the git directory at `path` is covered now. */
bool places_cover_submodule(const char *path);

/* Puts the cover back on a place that was lifted. */
void places_cover(struct place *place);
/* Lets `rm -r` remove a directory in a subdirectory, which it listed so long ago and has emptied.
 */
void places_release_if_empty(const char *path, int64_t listed_ago_ms);
/* The sandbox has made a directory for data, which is faster without FUSE. */
void places_exempt_data(const char *path);

/* Nothing runs inside any more, so nothing needs a cover. */
void places_note_end(void);
/* Judges all that has arrived. */
void places_finish(void);
