#include "plan/tools.h"

#include "plan/plan.h"

int plan_tools(struct plan *plan, const struct settings *settings, struct error *err)
{
	return 0;
}
