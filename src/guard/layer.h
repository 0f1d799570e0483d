/* The pending versions, which all sandboxes of the project share. Failures set errno. */
#pragma once

#include "guard/content.h"
#include "guard/guard.h"

/*
 * Makes a copy of the file `from` the pending version of `path`. With NULL it only notes the host's
 * version, for a caller that creates the pending one itself. The caller holds guard_lock().
 */
int layer_begin(struct guard *guard, const char *path, const char *from);
/* Notes the host's present version as the one that the pending version goes by. */
int layer_note_base(struct guard *guard, const char *path);
void layer_drop(struct guard *guard, const char *path);

/*
 * The host's edits show inside at once. If the host's file has changed since the pending version
 * began, the two are merged; where that fails the host wins, and the other is kept as rejected.
 */
void layer_refresh(struct guard *guard, const char *path);

/* Whether `version` may take the place of `earlier` on the host without review. */
bool layer_passes(struct guard *guard, const char *path, const struct content *version,
		  const struct content *earlier);

/*
 * Gives the host the pending version, or of a config some keys, if that passes. Returns false if it
 * is too early to say, because the file is open for writing or locked. A caller that holds git's
 * lock on `path` gives its descriptor, which this uses up; any other gives -1.
 */
bool layer_settle(struct guard *guard, const char *path, int lock_fd);

bool layer_is_being_written(const char *file);
