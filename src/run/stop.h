/* Ending running sandboxes from outside. */
#pragma once

#include "store/running.h"

/* Gently, then firmly. Waits for their supervisors, and prints what those had to say. */
int stop_sandboxes(const running_list *sandboxes, struct error *err);
