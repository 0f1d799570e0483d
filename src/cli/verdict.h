/* The lines that `doctor` prints. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum verdict_kind {
	WORKS,
	/* A default launch does without it. */
	LACKS,
	FAILS
};

PRINTF_LIKE(3)
void verdict_print(enum verdict_kind verdict, const char *subject, const char *format, ...);
/* For a step that has described its failure in `err`. True if it worked. */
bool verdict_of(int result, enum verdict_kind otherwise, const char *subject,
		const struct error *err);
