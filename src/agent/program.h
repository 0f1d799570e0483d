/* The profile's own command: reachable inside however it was installed, with an agent's flags. */
#pragma once

#include "plan/plan.h"

int plan_program(struct plan *plan, const struct settings *settings, struct error *err);

/* Whether the planned command is an agent that will start a sandbox of its own. */
bool program_nests(const struct plan *plan, const struct settings *settings);

/* The words of `key` (login or refresh), with the agent's path if the profile gives one. */
strings program_words(const struct host *host, const struct settings *settings, enum key_id key);
