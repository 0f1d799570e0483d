#include "plan/web.h"

#include "plan/plan.h"

int plan_web(struct plan *plan, const struct settings *settings, struct error *err)
{
	return 0;
}
