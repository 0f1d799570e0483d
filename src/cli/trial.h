/* Real launches in an empty project, for doctor. Nothing of them remains afterwards. */
#pragma once

#include "base/host.h"

/* Makes `trial` the same host, with a new project. */
int trial_begin(const struct host *host, struct host *trial, struct error *err);
void trial_end(const struct host *trial);

/* Runs dev-sandbox with these arguments, which end with NULL. On failure `err` has what it said. */
int trial_launch(const struct host *trial, const char *const *arguments, struct error *err);

/* A launch that does nothing, after any options. */
#define TRIAL_NOTHING "--", "/bin/sh", "-c", ":", NULL
