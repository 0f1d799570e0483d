/* Gives the connections to intercepted sites to the process that serves them: see net/sites.h. */
#pragma once

#include "net/gateway/dial.h"

/* `fd` leads to that process. It is -1 when the plan intercepts nothing. */
void handover_open(const struct net_plan *plan, int fd);

/* Takes over both sockets, or else calls `otherwise`, perhaps later. It reads nothing from them. */
void handover_try(const struct dial *dial, int inside_fd,
		  void (*otherwise)(const struct dial *dial, int inside_fd));
