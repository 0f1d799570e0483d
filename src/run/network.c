#include "run/run.h"

const struct feature run_network = { 0 };
