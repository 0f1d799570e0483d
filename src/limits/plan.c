#include "limits/plan.h"

#include <sys/param.h>

#include "plan/plan.h"

enum {
	/* A quarter of the smallest usual pid_max, and several times a browser's test run. */
	PROCESSES_DEFAULT = 8192,
	/* Init, the mount watcher, a session's leader and its command. */
	PROCESSES_MIN = 4,
	/* Just below all that Linux can have. */
	PROCESSES_MAX = 4000000,
	MEMORY_MIN = 8 << 20,
	SCRATCH_MIN = 1 << 20
};

int plan_limits(struct plan *plan, const struct settings *settings, struct error *err)
{
	const struct setting *memory = settings_last(settings, KEY_MEMORY);
	const struct setting *pids = settings_last(settings, KEY_PIDS);
	const struct setting *tmp = settings_last(settings, KEY_TMP);

	if (memory && memory->number < MEMORY_MIN)
		return error_set(err, "%s: nothing runs in less than 8M; give a size such as 4G",
				 memory->origin);
	if (pids && pids->number < PROCESSES_MIN)
		return error_set(err, "%s: a sandbox needs %d processes to start; allow more",
				 pids->origin, PROCESSES_MIN);
	if (tmp && tmp->number < SCRATCH_MIN)
		return error_set(err, "%s: a sandbox needs 1M to start; give a size such as 4G",
				 tmp->origin);
	*plan->limits = (struct limits_plan){
		.memory_bytes = memory ? memory->number : 0,
		.memory_origin = memory ? memory->origin : NULL,
		.processes = pids ? MIN(pids->number, PROCESSES_MAX) : PROCESSES_DEFAULT,
		.processes_origin = pids ? pids->origin : NULL,
	};
	/* Files in memory count towards the limit, and killing a process would not free them. */
	if (memory && memory->number / (uint64_t)getpagesize() < (uint64_t)sysconf(_SC_PHYS_PAGES))
		plan->scratch_bytes = memory->number / 2;
	if (tmp)
		plan->scratch_bytes = tmp->number;
	return 0;
}
