/* What `doctor` says about limits. */
#include "cli/report.h"
#include "cli/trial.h"
#include "cli/verdict.h"

static bool check_cgroups(const struct host *trial)
{
	struct error err;

	verdict_of(trial_launch(trial, (const char *[]){ "--memory", "1G", TRIAL_NOTHING }, &err),
		   LACKS, "cgroups", &err);
	return true;
}

const struct report limits_report = { .doctor = check_cgroups };
