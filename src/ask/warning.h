/* What the user should know before granting a request. */
#pragma once

#include "ask/question.h"

/* A sentence or two, or NULL. It looks up no name, since a look-up would carry the name out. */
const char *warning_about(const struct host *host, const struct question *question);
