#include "run/run.h"

const struct feature run_guard = { 0 };
