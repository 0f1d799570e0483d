/* The supervisor: one sandbox from start to exit. */
#pragma once

#include "base/loop.h"
#include "base/message.h"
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

/* A subject with something to do outside the sandbox. Each step may be NULL. */
struct feature {
	/* Before there is a sandbox, and with only one thread. It may still change the plan. */
	int (*prepare)(struct run *run, struct error *err);
	/* While init builds the sandbox, so at little cost. The command waits for it. */
	int (*started)(struct run *run, struct error *err);
	/* The sandbox is built and the command is starting. */
	int (*ready)(struct run *run, struct error *err);
	/*
	 * Nothing runs inside any more and the terminal is the user's again. It is called, in
	 * reverse order, for each feature whose `prepare` succeeded. Signals are blocked.
	 */
	int (*finish)(struct run *run, struct error *err);
};

/* Each is in the file of its name. */
extern const struct feature run_agent, run_copy, run_guard, run_host_network, run_limits,
	run_network, run_tools;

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
