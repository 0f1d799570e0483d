#include "plan/packages.h"

#include "plan/plan.h"

int plan_packages(struct plan *plan, const struct settings *settings, struct error *err)
{
	return 0;
}
