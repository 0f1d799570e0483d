/*
 * How the gateway is started. The plan travels as arguments, but for the proxies, which may hold
 * a password and go in its environment.
 */
#pragma once

#include "base/text.h"
#include "net/plan.h"

/* The descriptors that it starts with. */
enum {
	/* To the supervisor, whose first message is the handover of net_wire(). */
	GATEWAY_CHANNEL_FD = 3,
	GATEWAY_CONTROL_FD,
	GATEWAY_LOG_FD,
	GATEWAY_PORTS_FD,
	GATEWAY_FD_COUNT,
};

/* The later messages on the channel. If it just closes, the gateway ends at once. */
enum {
	/* To the gateway: send on what the sandbox left behind, sum up, and end. */
	GATEWAY_FINISH = 1,
	/* From it: a line for the user. */
	GATEWAY_NOTICE,
};

/* Appends the plan to the gateway's arguments and environment. */
void launch_encode(const struct net_plan *net, strings *argv, strings *env);
/* The reverse, from those arguments and this process's environment. */
int launch_decode(char *const *arguments, struct net_plan *net, struct error *err);
