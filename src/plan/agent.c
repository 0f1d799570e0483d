#include "plan/agent.h"

#include "plan/plan.h"

int plan_agent(struct plan *plan, const struct settings *settings, struct error *err)
{
	return 0;
}
