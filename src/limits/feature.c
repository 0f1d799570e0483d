/* The limits that take a cgroup. A launch that names none does nothing here. */
#include <inttypes.h>

#include "limits/cgroup.h"
#include "limits/plan.h"
#include "run/run.h"

static struct cgroup cgroup;
static strings controllers;

static int set_limits(const struct limits_plan *limits)
{
	if (limits->processes_origin && cgroup_set(&cgroup, "pids.max", limits->processes) < 0)
		return -1;
	if (!limits->memory_bytes)
		return 0;
	/* The rest would spill into swap. A kernel without swap lacks the file. */
	if (cgroup_set(&cgroup, "memory.swap.max", 0) < 0 && errno != ENOENT)
		return -1;
	return cgroup_set(&cgroup, "memory.max", limits->memory_bytes);
}

static int prepare(struct run *run, struct error *err)
{
	struct limits_plan *limits = run->plan->limits;

	if (limits->memory_bytes)
		list_add(&controllers, "memory");
	if (limits->processes_origin)
		list_add(&controllers, "pids");
	if (!controllers.count)
		return 0;
	/* Init has other ways to limit processes. */
	if (cgroup_create(run->plan->host, &controllers, &cgroup, err) < 0)
		return limits->memory_bytes ? error_context(err, "%s: cannot limit memory",
							    limits->memory_origin)
					    : 0;
	if (set_limits(limits) < 0) {
		error_errno(err, "cannot set the limits of %s", cgroup.path);
		cgroup_remove(&cgroup);
		return -1;
	}
	limits->cgroup = cgroup.inside;
	limits->cgroup_counts = limits->processes_origin != NULL;
	return 0;
}

static int finish(struct run *run, struct error *err)
{
	const struct limits_plan *limits = run->plan->limits;
	uint64_t killed =
		limits->memory_bytes ? cgroup_count(&cgroup, "memory.events", "oom_kill") : 0;

	if (killed)
		say("%s: the sandbox ran out of its %" PRIu64 "M of memory, and %" PRIu64
		    " of its processes were killed",
		    limits->memory_origin, limits->memory_bytes >> 20, killed);
	if (limits->cgroup)
		run_end_init(run);
	cgroup_remove(&cgroup);
	return 0;
}

const struct feature limits_feature = {
	.plan_size = sizeof(struct limits_plan),
	.plan_late = plan_limits,
	.prepare = prepare,
	.finish = finish,
};
