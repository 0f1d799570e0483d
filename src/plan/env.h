/* The command's environment: nothing of the host's but what is named. */
#pragma once

#include "plan/plan.h"

/* The user's identity, then what the profile and the options say. */
int plan_env(struct plan *plan, const struct settings *settings, struct error *err);
/* Lays .sandbox.env and the options over all that. */
int plan_env_options(struct plan *plan, const struct settings *settings, struct error *err);
/* Leaves one variable of each name, and sorts. */
int plan_env_settle(struct plan *plan, const struct settings *settings, struct error *err);

/* A NULL value removes the variable. */
void plan_setenv(struct plan *plan, const char *name, const char *value, const char *origin);
/* The same with a value that `explain` does not print. */
void plan_setenv_secret(struct plan *plan, const char *name, const char *value, const char *origin);
/* Sets the host's variables that a KEY_PASS_ENV names, perhaps by a pattern. */
void plan_pass_env(struct plan *plan, const struct setting *setting);
/* The value so far, or NULL. */
const char *plan_getenv(const struct plan *plan, const char *name);

/* The settled variables as NAME=VALUE. */
strings plan_environment(const struct plan *plan);
