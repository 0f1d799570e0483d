/* The usual ports of databases, debuggers and other services that a developer's machine runs. */
#pragma once

#include <stdint.h>

/* NULL for any other port. */
const char *services_name(uint16_t port);
