#pragma once

#include "support/world.h"

/* Put before a script to give it the functions of lib.sh. */
#define WEB ". $STAGE/tests/web/lib.sh; "
