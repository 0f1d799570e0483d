/* The list of questions on the user's terminal, while the relay passes nothing either way. */
#pragma once

#include "base/host.h"

/*
 * Standard input is the terminal, in raw mode. With `on_alternate`, the program inside has switched
 * to the terminal's second screen, so there is none left for us. Prints the list's own key if the
 * user pressed that again.
 */
int screen_run(const struct host *host, bool on_alternate, struct error *err);
