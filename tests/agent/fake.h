/* Stand-ins for the agents, so that these tests need no npm. tests/agents has the real ones. */
#pragma once

#include "support/world.h"

/* Each runs a script in a sandbox with that agent's profile. */
#define CLAUDE "dev-sandbox --profile claude -c "
#define CODEX "dev-sandbox --profile codex -c "

/* Puts a script on the PATH of scripts that start with FAKE. */
#define FAKE "PATH=~/bin:$PATH; "

static inline void fake(const char *name, const char *script)
{
	put(text_format("~/bin/%s", name), text_format("#!/bin/sh\n%s\n", script));
	assert_runs(text_format("chmod +x ~/bin/%s", name));
}
