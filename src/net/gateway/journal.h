/* Writes the project's log, and sums up this run's refusals. */
#pragma once

#include "net/gateway/gateway.h"

/* `log_fd` is from net_log_open(), or -1 to keep no log. */
void journal_open(struct gateway *gateway, int log_fd);

void journal_record(struct gateway *gateway, const struct target *target, enum net_outcome outcome);
/* Leaves what has since been allowed out of the summary. */
void journal_forgive(struct gateway *gateway, const struct destination *allowed);

/* Writes what is outstanding, and tells the user of the refusals. */
void journal_close(struct gateway *gateway);
