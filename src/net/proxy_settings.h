/* What a managed network asks of its machines: a proxy, and trust in its own certificates. */
#pragma once

#include "net/rules.h"
#include "plan/plan.h"

int plan_proxy_settings(struct plan *plan, const struct settings *settings, struct error *err);
