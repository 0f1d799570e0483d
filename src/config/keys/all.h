/* Every row of the key table, in the order of --help. See config/keys.h. */
/* clang-format off */
#include "config/keys/sandbox.h"
#include "config/keys/mounts.h"
#include "config/keys/env.h"
#include "config/keys/network.h"
#include "config/keys/tools.h"
#include "config/keys/agent.h"
#include "config/keys/guard.h"
#include "config/keys/copy.h"
#include "config/keys/limits.h"
