/* A world with the made-up internet of internet.py. Its scripts have the functions of lib.sh. */
#pragma once

#include "support/world.h"

/* `options` are internet.py's. */
void internet(const char *options);

/* For a suite's .init. */
void usual_internet(void);

const char *with_functions(const char *script);

#define net_runs(script) assert_runs(with_functions(script))
#define net_prints(script, out) assert_prints(with_functions(script), out)
#define net_fails(script, reason) assert_fails(with_functions(script), reason)
