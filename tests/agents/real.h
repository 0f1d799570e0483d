/* A world (support/world.h) with the real agents on PATH and the mock in their providers' place. */
#pragma once

#include "support/world.h"

/* A script with the functions of agents/lib.sh. */
#define REAL(script) ". \"$STAGE/tests/agents/lib.sh\"; " script

static inline void start_providers(void)
{
	sh_admin(REAL("mock_start"));
	assert_runs("git init -q");
}
