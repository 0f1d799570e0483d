/* Wires a new network namespace. */
#pragma once

#include "base/message.h"
#include "plan/net.h"

int net_wire(const struct net_plan *net, struct message *handover, strings *env, struct error *err);
