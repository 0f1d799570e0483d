#pragma once

#include "support/world.h"

/* Starts a script that uses the functions of tools/lib.sh. */
#define LIB ". $STAGE/tests/tools/lib.sh; "

/* The sockets in /run are this machine's own, and no test may reach them. */
static inline void own_run_directory(void)
{
	sh_admin("mount -t tmpfs none /run");
}
