/*
 * The cache of files that are derived from the user's own, such as git's settings without their
 * tokens. A helper program makes them. The launcher only checks, with one stat for each file that
 * the helper consulted, that they are still current.
 *
 * A job's directory holds:
 *   files/  what the helper made; the only part that a sandbox may see
 *   stamp   NUL-ended fields: the format with a hash of the job's inputs, then "STAMP PATH" for
 *           each consulted file, and "#NAME=VALUE" for each note from the helper to the launcher
 *
 * A stamp of another format or release is out of date, so nothing here needs a migration.
 */
#pragma once

#include <sys/types.h>

#include "base/host.h"
#include "base/text.h"

#define DERIVED_FILES "files"

struct derived_job {
	/* In dev-sandbox's state. */
	const char *directory;
	/* The helper's command line, which starts with its path. */
	strings argv;
	/* All that the result depends on, apart from files. The helper gets them as they are. */
	strings inputs;
};

/* Inputs and notes are usually NAME=VALUE. These add one, find the last, and find all. */
void derived_add(strings *list, const char *name, const char *value);
const char *derived_find(const strings *list, const char *name);
strings derived_find_all(const strings *list, const char *name);

/* In the launcher. */

/* A hash of the inputs, to name the directory by where several results must last side by side. */
uint64_t derived_key(const struct derived_job *job);

/* Whether the result is up to date. `notes`, unless NULL, gets the stamp's notes either way. */
bool derived_is_current(const struct derived_job *job, strings *notes);

enum derived_use {
	/* The helper works in the job's directory. */
	DERIVED_KEEP,
	/* For a plan that is only looked at: it works in a temporary one, and only the notes count.
	 */
	DERIVED_PREVIEW
};

/* Runs the helper unless the result is up to date, and then fills `notes`. */
int derived_update(const struct host *host, const struct derived_job *job, enum derived_use use,
		   strings *notes, struct error *err);

/* Starts the helper in a session of its own. `error_fd` takes its messages, and may be -1. */
pid_t derived_start(const struct host *host, const struct derived_job *job, int error_fd,
		    struct error *err);

/* In the helper. */

struct derived {
	/* With the launcher's project. */
	struct host host;
	/* Without `argv`. */
	struct derived_job job;
	/* The helper must change nothing outside the job's directory. */
	bool preview;
	/* The job's directory, locked until the helper ends, and DERIVED_FILES in it. */
	int dir_fd, files_fd;
	/* Set it when something could not be read, and the next launch should try again. */
	bool incomplete;

	struct buffer stamp;
	strings written;
	/* The errno of the first write that failed. */
	int failure;
};

/* Reads the job from standard input, and waits for the lock on its directory. */
int derived_open(struct derived *derived, struct error *err);

/* The result depends on `path`, which need not exist. Call it before reading the file. */
void derived_depend(struct derived *derived, const char *path);
void derived_note(struct derived *derived, const char *name, const char *value);

/* Writes `name` in DERIVED_FILES, if it differs. A failure is reported by derived_save(). */
void derived_write(struct derived *derived, const char *name, const char *text);

/*
 * Writes the stamp, and starts a new one. If derived_write() was used, the files that it did not
 * write this time are removed.
 */
int derived_save(struct derived *derived, struct error *err);
