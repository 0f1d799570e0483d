/*
 * When the host replaces a file, as editors and git do, the kernel drops every mount on it. The
 * keeper is a process outside the sandbox's reach that puts the `kept` rows back at once.
 */
#pragma once

#include "plan/plan.h"

/* What init hands over for it, in this order. */
enum {
	KEEPER_USER_NS,
	KEEPER_MOUNT_NS,
	KEEPER_STAGE,
	KEEPER_FDS
};

bool keeper_is_needed(const struct plan *plan);

/* Takes over a new child of `parent`, and ends with it. Returns only if a row cannot be kept. */
int keeper_run(const struct plan *plan, const int fds[KEEPER_FDS], pid_t parent, struct error *err);

/* In a new child: mounts MOUNT_FILE rows on those of their targets that exist and are bare. */
void keeper_add(const struct plan *plan, const int fds[KEEPER_FDS], const mount_list *rows);
