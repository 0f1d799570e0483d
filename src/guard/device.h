#pragma once

#include "base/error.h"

/* Whether the user can open /dev/fuse. The message names the remedies. */
int guard_check_device(struct error *err);
