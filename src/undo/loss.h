/* Whether a run has removed work that existed nowhere else. */
#pragma once

#include "undo/compare.h"

/* Says so in one line, if it has. */
void loss_report(const struct side *project, struct moment *start, struct moment *end,
		 const struct comparison *changed);
