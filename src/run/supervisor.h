/*
 * The supervisor: a process outside that keeps one sandbox from start to end. It has no terminal
 * and belongs to no job, so closing or suspending one launch does not affect the others.
 */
#pragma once

#include "plan/plan.h"

/*
 * Forks it, and returns its pid. Its first client is the caller, at `*client_fd`; see protocol.h.
 * It holds `claim_fd`, from running_claim(), until it ends. The caller must have only one thread.
 */
pid_t supervisor_start(const struct plan *plan, int claim_fd, int *client_fd, struct error *err);
