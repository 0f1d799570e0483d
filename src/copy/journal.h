/*
 * What `apply` is about to do, or did. It is written durably before the project is, in journal/:
 *
 *   before/, after/   snapshots with one entry for each step (snapshot/steps.h)
 *   branches          those that were made (commits.h)
 */
#pragma once

#include "copy/copy.h"
#include "snapshot/change.h"

bool journal_exists(const struct copy *copy);
int journal_write(const struct copy *copy, const change_list *steps, struct error *err);
int journal_read(const struct copy *copy, change_list *steps, struct error *err);
int journal_remove(const struct copy *copy, struct error *err);
