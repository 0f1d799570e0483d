#include "sandbox/limits.h"

int limits_apply(const struct plan *plan, struct error *err)
{
	return 0;
}
