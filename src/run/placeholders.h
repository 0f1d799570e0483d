/*
 * A mount needs something to lie on. What init has to create for that among the user's files is
 * noted in the state first, and removed when the project's last sandbox ends.
 */
#pragma once

#include "plan/plan.h"
#include "store/store.h"

int placeholders_note(const struct plan *plan, const struct store *store, struct error *err);
/* Removes those that are still empty. No sandbox of the project may be running. */
void placeholders_remove(const struct store *store);
