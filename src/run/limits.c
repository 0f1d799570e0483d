#include "run/run.h"

const struct feature run_limits = { 0 };
