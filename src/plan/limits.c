#include "plan/limits.h"

#include "plan/plan.h"

int plan_limits(struct plan *plan, const struct settings *settings, struct error *err)
{
	return 0;
}
