/* Makes a copy: real files for the source, overlays for what is large and ignored. */
#pragma once

#include "copy/copy.h"

/* `copy` has an empty directory, and a record with what the plan decides. */
int copy_create(struct copy *copy, bool overlays, struct error *err);
