#include "run/run.h"

const struct feature run_agent = { 0 };
