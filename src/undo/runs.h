/* The runs that have a checkpoint at their start and none yet at their end. */
#pragma once

#include "undo/checkpoint.h"

struct open_run {
	uint64_t number;
	/* Of its plan. */
	uint64_t fingerprint;
	/* Its file in undo/open. */
	const char *file;
	/* Its launch is still there. That of an `up` is not. */
	bool attended;
};

/* Oldest first. */
typedef LIST(struct open_run) open_run_list;

open_run_list runs_open(const struct host *host);
/* Notes a run's number in its file, which the launch has made. */
int runs_begin(const struct host *host, const char *file, uint64_t number, struct error *err);
void runs_close(const struct host *host, const struct open_run *run);
bool runs_include(const open_run_list *runs, uint64_t number);

/* Where the span of an open run begins. `last` is the project's last checkpoint. */
uint64_t runs_span_start(const struct host *host, const struct open_run *run,
			 const struct checkpoint *last);

/* Leaves in `record->guarded` only what is guarded in every open run too. */
void runs_narrow_guarded(const struct host *host, struct checkpoint *record);
