#include "plan/feature.h"

/* It has only a command. */
const struct feature ssh_feature = { 0 };
