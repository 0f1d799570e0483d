/* An edit on one side follows a file that the other side renamed. */
#pragma once

#include "copy/merge.h"

/*
 * Rewrites the sorted `changes` so that they can be merged path by path, or adds conflicts. Git
 * finds the renames, and is asked only if both sides touched a file that one of them removed.
 */
int renames_follow(struct merge *merge, change_list *changes, struct error *err);
