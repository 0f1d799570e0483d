#include "run/run.h"

const struct feature run_tools = { 0 };
