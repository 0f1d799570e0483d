/* The supervisor: one sandbox from start to exit. */
#pragma once

#include "base/loop.h"
#include "base/message.h"
#include "plan/feature.h"
#include "plan/plan.h"
#include "run/background.h"
#include "sandbox/keeper.h"
#include "store/store.h"

struct run {
	struct plan *plan;
	struct store store;
	struct loop loop;
	/* From `started` on: init as the host sees it, and a directory that lasts while it does. */
	pid_t init_pid;
	const char *directory;
	int directory_fd;
	/* `prepare` may set it, to have init start in that cgroup. */
	int cgroup_fd;
	/* From `ready` on: what it takes to mount in the sandbox. */
	int mount_fds[KEEPER_FDS];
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
