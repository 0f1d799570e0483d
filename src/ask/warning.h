/* What the user should know before granting a request. */
#pragma once

#include "ask/question.h"

/* A sentence or two, or NULL. With `looks_up`, it says what address a host's name has. */
const char *warning_about(const struct host *host, const struct question *question, bool looks_up);
