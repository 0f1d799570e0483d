/*
 * Writing to the project. Before the first write, the steps go durably into the copy's journal/:
 *
 *   before/, after/   vaults with one entry for each step
 *   branches          those that were made (commits.h)
 *
 * Each step is one rename, unlink, mkdir or rmdir. So after a kill every path is in one of its two
 * states, and merging the journal's steps again, forwards or backwards, ends the job either way.
 */
#pragma once

#include "copy/change.h"
#include "copy/copy.h"

bool journal_exists(const struct copy *copy);
int journal_write(const struct copy *copy, const change_list *steps, struct error *err);
int journal_read(const struct copy *copy, change_list *steps, struct error *err);
int journal_remove(const struct copy *copy, struct error *err);

/* Removes the half-written file that a kill may have left in the project. */
void journal_tidy(const struct copy *copy, const change_list *steps);

/* Carries out sorted steps, following no link. */
int journal_perform(const struct copy *copy, const change_list *steps, struct error *err);
