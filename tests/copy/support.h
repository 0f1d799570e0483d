#pragma once

#include "support/world.h"

/* Put before a script that uses the functions of tests/copy/lib.sh. */
#define LIB ". $STAGE/tests/copy/lib.sh; "

static inline void make_project(void)
{
	assert_runs(LIB "make_project");
}

/* Runs `script`, which has no single quote, in a new copy. */
#define in_copy(script) assert_runs("dev-sandbox --copy -c 'set -e; " script "'")
