/*
 * The objects that each repository's refs named when the baseline was taken. An object's name
 * vouches for all that it reaches, so these few pin down what the repository held at that time.
 */
#pragma once

#include "guard/scan.h"

/* Notes them, unless no ref has moved since the last time. */
void tips_note(const struct site *site, const struct scan *scan);

/* Adds those of one git directory to `ids`, in hexadecimal. */
void tips_read(const struct site *site, const char *git_dir, strings *ids);
