#pragma once

#include "config/quote.h"
#include "support/world.h"

/* A script that has the functions of lib.sh. */
#define G(script) ". \"$STAGE/tests/guard/lib.sh\"; " script

/* See `stopped` in lib.sh. `held` is what `review` lists afterwards. */
#define assert_stopped(setup, plant, trigger, held)                                                \
	assert_prints(text_format(G("stopped %s %s %s >&2; held"), quote_for_shell(setup),         \
				  quote_for_shell(plant), quote_for_shell(trigger)),               \
		      held)

#define WITH_SUBMODULE "repo ../lib; repo; git submodule -q add \"$PWD/../lib\" sub; commit; "
#define AS_WORKTREE "repo ../main; git -C ../main worktree add -q ../project; "
