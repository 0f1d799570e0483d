/* The agent's own arguments, which the helper gets as inputs called "argument". */
#pragma once

#include "agent/helper.h"

/* The flags that add directories or settings, with their values. A resumed run needs them again. */
strings arguments_lasting(const struct helper *helper);
