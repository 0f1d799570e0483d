/* What the sandbox can reach on the network. */
#pragma once

#include "config/settings.h"

struct plan;

enum net_mode {
	NET_HOST,
	NET_NONE
};

struct net_plan {
	enum net_mode mode;
};

int plan_net(struct plan *plan, const struct settings *settings, struct error *err);
