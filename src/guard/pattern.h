/* The patterns of [guard], matched one name at a time. Letter case is ignored, as some disks do. */
#pragma once

/* If `name` matches the first part of `pattern`, the remaining parts ("" for none); else NULL. */
const char *pattern_step(const char *pattern, const char *name);
