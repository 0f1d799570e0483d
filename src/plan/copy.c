#include "plan/copy.h"

#include "plan/plan.h"

int plan_copy(struct plan *plan, const struct settings *settings, struct error *err)
{
	return 0;
}
