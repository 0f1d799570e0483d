/* The sandbox's system-wide ssh settings: the host's, with the user's known hosts. */
#pragma once

#include "run/tools_derived.h"

/* Writes "ssh_config" and "known_hosts". */
void tools_derive_ssh(struct derived *derived);
