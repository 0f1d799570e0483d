#include "run/diagnose.h"

int diagnose_launch(const struct host *host, const char *failure, struct error *err)
{
	return error_set(err, "%s", failure);
}
