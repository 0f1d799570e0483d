/* Writes the project's log, and sums up this run's refusals. */
#pragma once

#include "net/gateway/policy.h"

/* `log_fd` is from net_log_open(). Until this call, or with -1, no log is kept. */
void journal_open(int log_fd);

void journal_record(const struct net_target *target, enum net_outcome outcome);
/* Drops the refusals of what `net` has come to allow. */
void journal_drop_allowed(const struct net_plan *net);
/* One for each destination, in the order of their first refusal. */
const net_events *journal_refusals(void);

/* Writes what is outstanding, and tells the user of the refusals. */
void journal_close(void);
