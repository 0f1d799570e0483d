/* The host's ssh settings, as the sandbox's system-wide ones, and the user's known hosts. */
#pragma once

#include "tools/derived.h"

/* Writes "ssh_config", and "known_hosts" unless the sandbox's ~/.ssh can take them. */
void tools_derive_ssh(struct deriving *derived);
