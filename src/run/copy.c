#include "run/run.h"

const struct feature run_copy = { 0 };
