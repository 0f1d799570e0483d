#include "plan/feature.h"

/* It has only commands. */
const struct feature backup_feature = { 0 };
