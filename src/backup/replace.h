/* Replacing and removing a project's state so that being killed at any point loses nothing. */
#pragma once

#include "store/store.h"

/*
 * Opens the directory "unfinished" in the state, for what is half unpacked or half removed. One
 * process has it at a time, and it starts empty.
 */
int replace_start(const struct host *host, struct error *err);
/* Removes what is in it. */
int replace_finish(int unfinished_fd, struct error *err);

/* store_open() for any project, and for this process alone. Fails while anything uses it. */
int replace_claim(const struct host *host, const char *project, struct store *store,
		  struct error *err);

/*
 * Makes the carried parts in the directory `name` those of the state. What they replace stays in a
 * directory of replaced/, and its path is put in `kept`; NULL if there was nothing.
 */
int replace_parts(const struct store *store, int dir_fd, const char *name, const char **kept,
		  struct error *err);
/* The same, with what was replaced last. */
int replace_undo(const struct store *store, const char **kept, struct error *err);

/*
 * Takes the state out of use at once, and replace_finish() then removes it. Without an
 * `unfinished_fd`, which a full disk may have no room for, it is removed where it is.
 */
int replace_with_nothing(struct store *store, int unfinished_fd, struct error *err);

/* Whether no directory has this real path any more. One that is out of reach may still be there. */
bool replace_is_orphan(const char *project);
