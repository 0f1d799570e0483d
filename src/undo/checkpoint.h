/*
 * The record of a checkpoint: the line "dev-sandbox undo 1", and then fields "NAME=VALUE", each
 * with a NUL. It is written last, so without it there is no checkpoint.
 *
 * A run is known by the number of the checkpoint at its start.
 *
 * What one `undo` takes back is a span between two checkpoints: usually a run's start and its end.
 * When runs overlap, a span begins no earlier than the last end of a run that changed something, or
 * the last undo. Each checkpoint names the newest span, and the start of that names the one before.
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
	/* The run that it belongs to; for an undo, the start of the span that it takes back. */
	uint64_t run;
	/* What was run. */
	const char *command;

	/* The end of the span that `undo` would take back at this point, or 0. */
	uint64_t undoable;
	/* No later span begins before this checkpoint. */
	uint64_t boundary;
	/* If a span ends here: its start, the command whose run it is, and what changed. Else 0 and
	 * "". */
	uint64_t since;
	const char *changer;
	const char *summary;
	/* 1 if that run removed work that existed nowhere else. */
	uint64_t removed_work;
	/* A file that changed before this time is the host's own. A later one may be a sandbox's
	 * work. */
	int64_t trusted_until_ns;

	/* Of the project's own directory, which has no entry. */
	uint64_t top_mode;
	/* Files in undo/contents (lists.h). */
	const char *full_list;
	const char *changes_list;

	/* The rest comes from the plan of the last launch. Paths are as in snapshot/side.h. */
	struct undo_limits limits;
	const char *outside;
	strings excluded;
	/* Paths that exist only to be mounted on. */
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
