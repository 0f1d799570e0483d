/* Reading the user's files for the job "settings", and writing what is made from them. */
#pragma once

#include "store/derived.h"

/* One of the user's files. */
struct original {
	/* Allocated; NULL if it is missing, hidden, or `writable`. */
	char *text;
	/*
	 * Its real path, if the sandbox can change it or a link on the way. It is then not read,
	 * since it could name any other file to be copied in. Programs inside may look for it
	 * there.
	 */
	const char *writable;
};

struct original original_read(struct derived *derived, const char *path);

/* Whether the real `path` lies where the sandbox can write. */
bool original_is_writable(const struct derived *derived, const char *path);

/* Writes what was made from `path`. Returns the path of that inside. */
const char *original_write_copy(struct derived *derived, const char *path, const char *text);

/* Notes where the following settings stand; see helper/jobs.h. */
void original_note_origin(struct derived *derived, const char *origin, const char *file);
/* Notes that the sandbox needs the program at `path`, if that is one. */
void original_note_program(struct derived *derived, const char *path);
/* Notes that `path` could not come. */
void original_note_missed(struct derived *derived, const char *path, const char *reason);
