/* Real launches in an empty project, for doctor. Nothing of them remains afterwards. */
#pragma once

#include "base/host.h"

/* Makes `trial` the same host, with a new project. */
int trial_begin(const struct host *host, struct host *trial, struct error *err);
void trial_end(const struct host *trial);

/* Runs dev-sandbox with these arguments, which end with NULL. On failure `err` has what it said. */
int trial_launch(const struct host *trial, const char *const *arguments, struct error *err);

/* Connects from a sandbox to its gateway. Nothing leaves this machine. */
int trial_gateway(const struct host *trial, struct error *err);
/* What that runs inside, as `doctor TRIAL_CONNECT`. */
#define TRIAL_CONNECT "--connect-to-gateway"
_Noreturn void trial_connect(void);

/* Mounts an overlay that writes to the state's file system. Returns 0 or an errno. */
int trial_overlay(const struct host *trial);
