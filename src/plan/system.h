/* The rows that every sandbox has. What it shares of the host's system is in the base profile. */
#pragma once

#include "plan/plan.h"

/* Where the sandbox finds what dev-sandbox itself provides. */
#define PLAN_OWN_DIR "/run/dev-sandbox"

/* /proc, /dev, /tmp, /run, /etc with its accounts, and the home. */
int plan_system(struct plan *plan, const struct settings *settings, struct error *err);
int plan_project(struct plan *plan, const struct settings *settings, struct error *err);
