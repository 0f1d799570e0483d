/* The supervisor: one sandbox from start to exit. */
#pragma once

#include "base/loop.h"
#include "base/message.h"
#include "plan/feature.h"
#include "plan/plan.h"
#include "run/background.h"
#include "store/store.h"

struct run {
	struct plan *plan;
	struct store store;
	struct loop loop;
	/* From `started` on: init as the host sees it, and a directory that lasts while it does. */
	pid_t init_pid;
	const char *directory;
	int directory_fd;
	/* From `ready` on: what net_wire() handed over; no descriptors if it was not called. */
	struct message network;
	/* From `ready` on: see confine_report_rmdir(); -1 if there is none. */
	int rmdir_fd;
};

/*
 * Runs the plan's command with this process's streams. Returns its exit status, or -1. Without a
 * command the sandbox lasts until it is stopped. `background` is NULL in the foreground.
 */
int run_sandbox(struct plan *plan, struct background *background, struct error *err);

/* Ends the sandbox, because a protection has failed. */
void run_abort(struct run *run, const struct error *cause);

/* From the loop: mounts MOUNT_FILE rows over files that have appeared since the start. */
void run_cover(struct run *run, mount_list *rows);

/* For a `finish` that needs init itself to be gone, with its mounts. */
void run_end_init(struct run *run);
