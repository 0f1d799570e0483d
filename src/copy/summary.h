/* One line on what a copy holds. */
#pragma once

#include "copy/scan.h"

/* Such as "2 files changed, 1 commit". Empty if there is nothing. Allocated. */
char *summary_make(const struct findings *findings, size_t commits);

/* Keeps it for copies_list(). */
void summary_save(const struct copy *copy, const char *summary);
