/*
 * The record of a checkpoint: the line "dev-sandbox undo 1", and then fields "NAME=VALUE", each
 * with a NUL. It is written last, so without it there is no checkpoint.
 *
 * A run is known by the number of the checkpoint at its start.
 */
#pragma once

#include "base/host.h"
#include "base/text.h"
#include "undo/plan.h"

enum checkpoint_kind {
	CHECKPOINT_START,
	CHECKPOINT_DURING,
	CHECKPOINT_END,
	CHECKPOINT_BEFORE_UNDO,
	CHECKPOINT_AFTER_UNDO,
};

/* As records and `undo --list --json` spell the kinds. */
extern const char *const checkpoint_kinds[];

struct checkpoint {
	uint64_t number;
	enum checkpoint_kind kind;
	/* When it was begun, on the clock of file times. */
	int64_t taken_ns;
	/* The run that it belongs to, or that is being undone; else 0. */
	uint64_t run;
	/* The run that `undo` would take back at this point, or 0. At a start, the one before. */
	uint64_t undoable;
	/* What was run. */
	const char *command;
	/* At an end: what the run changed, or "" if nothing. */
	const char *summary;
	/* Of the project's own directory, which has no entry. */
	uint64_t top_mode;
	/* Files in undo/contents (lists.h). */
	const char *full_list;
	const char *changes_list;

	/* The rest comes from the plan of the last launch. Paths are as in snapshot/side.h. */
	struct undo_limits limits;
	const char *outside;
	strings excluded;
	/* Directories that exist only to be mounted on. */
	strings placeholders;
	/* Git directories in which the guard lets no sandbox overwrite an object. */
	strings guarded;
};

typedef LIST(uint64_t) number_list;

/* The numbers of the project's checkpoints, oldest first. */
number_list checkpoint_numbers(const struct host *host);
bool checkpoint_exists(const struct host *host, uint64_t number);

/* Takes the fields of a record, without its first line. The checkpoint points into them. */
void checkpoint_parse(const struct buffer *fields, struct checkpoint *checkpoint);
int checkpoint_read(const struct host *host, uint64_t number, struct checkpoint *checkpoint,
		    struct error *err);
/* Gives a zeroed one if the project has none. */
int checkpoint_read_last(const struct host *host, struct checkpoint *checkpoint, struct error *err);
int checkpoint_write(const struct host *host, const struct checkpoint *checkpoint,
		     struct error *err);
