/* For the tests of backup, restore and destroy. */
#pragma once

#include "support/world.h"

/* Starts a script that uses the functions of lib.sh. */
#define LIB ". $STAGE/tests/backup/lib.sh; "
