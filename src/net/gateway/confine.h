/* What the gateway's processes give up before they read anything from the sandbox. */
#pragma once

#include "base/error.h"

/* Keeps its descriptors and may make internet sockets. It can open no file and no local socket. */
int confine_gateway(struct error *err);
/* May read the system's configuration and libraries, and talk to name services. */
int confine_resolver(struct error *err);
/* May make internet sockets and pass them on. */
int confine_inside(struct error *err);
