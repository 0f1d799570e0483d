/* The rules `share` and `moved`, as notes of what to mount. */
#pragma once

#include "agent/helper.h"

/* Call it after the settings have been read, since they tell which trees are other projects'. */
void shares_find(struct helper *helper);
