#include "plan/guard.h"

#include "plan/plan.h"

int plan_guard(struct plan *plan, const struct settings *settings, struct error *err)
{
	return 0;
}
