/*
 * The supervisor's side of an agent. It only compares stamps; when one is out of date, the helper
 * (src/agent) does the work.
 */
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>

#include "agent/job.h"
#include "agent/outside.h"
#include "agent/plan.h"
#include "agent/program.h"
#include "agent/stamp.h"
#include "base/ask.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "net/plan.h"
#include "run/launch.h"
#include "run/run.h"

enum {
	/* An agent gives up two seconds after its token is refused. */
	LOGIN_INTERVAL_MS = 250,
	TRANSCRIPTS_INTERVAL_MS = 3000,
	/* How many old files one look compares; see have_transcripts_changed(). */
	COMPARED_AT_LEAST = 24,
	COMPARED_PER_MS = 4,
	/* With less left than this, the launch waits for a new token. */
	USABLE_SECONDS = 30,
	RETRY_FIRST_SECONDS = 10,
	RETRY_MAX_SECONDS = 120,
};

static struct {
	/* Helpers at work in the background. */
	pid_t login_pid, transcripts_pid;
	time_t next_refresh, retry_seconds;
	int64_t started_ms;
} helpers;

/* The helper says itself what went wrong. */
static int run_job(const struct plan *plan, const struct agent_job *job, const char *verb,
		   struct error *err)
{
	pid_t pid = job_start(plan->host, job, verb, false, err);

	if (pid > 0 && process_wait(pid) != 0)
		return error_set(err, "the agent was not started");
	return pid < 0 ? -1 : 0;
}

/* The sandbox can write this mark, which only decides whether it gets the host's edits. */
static bool is_imported(const struct plan *plan)
{
	const struct mount *home = mount_find(&plan->mounts, plan->host->home);

	if (!home || home->kind != MOUNT_STATE)
		return false;

	auto_free char *path = path_join(home->source, AGENT_IMPORTED "/generation");
	auto_free char *generation = file_read_text(AT_FDCWD, path, 64);

	return text_equal(generation, plan->agent->generation);
}

static void add_import(struct plan *plan)
{
	struct step import = { 0 };

	strings_add(&import.argv, AGENT_HELPER_INSIDE, "import", plan->host->home,
		    plan->agent->generation);
	/* First, since a setup script may use the agent. */
	list_add(&plan->steps, import);
	memmove(plan->steps.items + 1, plan->steps.items, (plan->steps.count - 1) * sizeof import);
	plan->steps.items[0] = import;
}

static int prepare_settings(struct plan *plan, struct error *err)
{
	if (!plan->agent->settings_current) {
		if (run_job(plan, &plan->agent->settings, "export", err) < 0)
			return -1;
		plan->agent->notes = (strings){ 0 };
		stamp_is_current(&plan->agent->settings, &plan->agent->notes);
		if (plan_agent_notes(plan, err) < 0)
			return -1;
	}
	plan->agent->importing = plan->agent->generation && !is_imported(plan);
	if (plan->agent->importing)
		add_import(plan);
	plan_agent_trim(plan);
	return 0;
}

/* Returns whether the published login is current. Its time is unlimited if it has no known end. */
static bool look_at_login(const struct plan *plan, int64_t *seconds_left)
{
	const struct settings rules = { .all = plan->agent->login.rules };
	strings notes = { 0 };
	bool current = stamp_is_current(&plan->agent->login, &notes);
	const char *note = stamp_find(&notes, "expiry");
	int64_t expiry = note ? strtoll(note, NULL, 10) : 0;
	bool renewable = settings_last(&rules, KEY_AGENT_REFRESH) && plan->net->mode != NET_NONE;

	*seconds_left = expiry && renewable ? expiry - time(NULL) : INT64_MAX;
	strings_free(&notes);
	return current;
}

static int offer_login(const struct plan *plan, const char *problem, struct error *err)
{
	if (!plan->agent->login_command.count)
		return 0;
	if (!ask_possible()) {
		say("%s; 'dev-sandbox login %s' logs in for all projects", problem, plan->profile);
		return 0;
	}
	say("%s", problem);
	if (!ask("Log in now, once for the host and all projects?"))
		return 0;

	pid_t pid =
		outside_start(plan->host, &plan->agent->login_command, &(strings){ 0 }, true, err);

	if (pid > 0 && process_wait(pid) != 0)
		return error_set(err, "the login did not succeed");
	return pid < 0 ? -1 : 0;
}

static int prepare_login(const struct plan *plan, struct error *err)
{
	const struct agent_job *job = &plan->agent->login;
	bool needed = plan->agent->needs_login && !plan->agent->has_key;
	int64_t left;

	if (needed && !agent_is_logged_in(plan->agent) &&
	    offer_login(plan, "the agent is not logged in", err) < 0)
		return -1;
	if (!look_at_login(plan, &left)) {
		if (run_job(plan, job, "publish", err) < 0)
			return -1;
		look_at_login(plan, &left);
	}
	if (!needed || left >= USABLE_SECONDS)
		return 0;
	run_job(plan, job, "refresh", UNREPORTED);
	look_at_login(plan, &left);
	if (left >= USABLE_SECONDS)
		return 0;
	if (offer_login(plan, "the agent's login has expired and could not be renewed", err) < 0)
		return -1;
	return run_job(plan, job, "publish", err);
}

/*
 * New conversations and memory are always seen. Changes to earlier conversations are looked for
 * from the latest back, for about a hundredth of the time that the run has taken, so that a long
 * history does not slow a launch.
 */
static bool have_transcripts_changed(const struct agent_job *job)
{
	int64_t now_ms = loop_now_ms();

	if (!helpers.started_ms)
		helpers.started_ms = now_ms;

	size_t lasted_ms = (size_t)(now_ms - helpers.started_ms);

	return job->directory &&
	       !stamp_seems_current(job, COMPARED_AT_LEAST + COMPARED_PER_MS * lasted_ms);
}

static void agent_share_transcripts(const struct plan *plan)
{
	const struct agent_job *job = &plan->agent->transcripts;

	if (have_transcripts_changed(job))
		run_job(plan, job, "transcripts", UNREPORTED);
}

static void prepare_transcripts(struct plan *plan)
{
	auto_free char *arrived = path_join(plan->agent->transcripts.directory, AGENT_ARRIVED);

	agent_share_transcripts(plan);
	if (plan->agent->reindex.count && unlink(arrived) == 0)
		list_add(&plan->steps, (struct step){ plan->agent->reindex });
}

static int enter(struct launch *launch, struct error *err)
{
	const struct agent_plan *agent = launch->plan->agent;

	if (agent->settings.directory && prepare_settings(launch->plan, err) < 0)
		return -1;
	if (agent->transcripts.directory)
		prepare_transcripts(launch->plan);
	return agent->login.directory ? prepare_login(launch->plan, err) : 0;
}

static int leave(struct launch *launch, struct error *err)
{
	if (!launch->last)
		agent_share_transcripts(launch->plan);
	return 0;
}

static bool is_busy(pid_t *pid)
{
	if (*pid > 0 && waitpid(*pid, NULL, WNOHANG) != 0)
		*pid = 0;
	return *pid > 0;
}

/* By the wall clock and at short intervals, so that a suspended machine catches up at once. */
static void on_login_due(struct watch *watch, short ready)
{
	const struct plan *plan = watch->context;
	int64_t left;

	watch->deadline_ms = loop_now_ms() + LOGIN_INTERVAL_MS;
	if (is_busy(&helpers.login_pid))
		return;

	bool current = look_at_login(plan, &left);

	if (left > JOB_REFRESH_LEAD_SECONDS)
		helpers.retry_seconds = 0;
	if (current && (left > JOB_REFRESH_LEAD_SECONDS || time(NULL) < helpers.next_refresh))
		return;
	if (current) {
		helpers.retry_seconds =
			MIN(helpers.retry_seconds * 2 + RETRY_FIRST_SECONDS, RETRY_MAX_SECONDS);
		helpers.next_refresh = time(NULL) + helpers.retry_seconds;
	}
	helpers.login_pid = job_start(plan->host, &plan->agent->login,
				      current ? "refresh" : "publish", true, UNREPORTED);
}

static void on_transcripts_due(struct watch *watch, short ready)
{
	const struct plan *plan = watch->context;

	watch->deadline_ms = loop_now_ms() + TRANSCRIPTS_INTERVAL_MS;
	if (!is_busy(&helpers.transcripts_pid) &&
	    have_transcripts_changed(&plan->agent->transcripts))
		helpers.transcripts_pid = job_start(plan->host, &plan->agent->transcripts,
						    "transcripts", true, UNREPORTED);
}

static int started(struct run *run, struct error *err)
{
	const struct agent_plan *agent = run->plan->agent;

	if (agent->login.directory)
		loop_add(&run->loop, (struct watch){ -1, 0, loop_now_ms() + LOGIN_INTERVAL_MS,
						     on_login_due, run->plan });
	if (agent->transcripts.directory)
		loop_add(&run->loop, (struct watch){ -1, 0, loop_now_ms() + TRANSCRIPTS_INTERVAL_MS,
						     on_transcripts_due, run->plan });
	return 0;
}

/* A refresh that is under way goes on by itself. */
static int finish(struct run *run, struct error *err)
{
	if (helpers.transcripts_pid > 0)
		process_wait(helpers.transcripts_pid);
	agent_share_transcripts(run->plan);
	return 0;
}

const struct feature agent_feature = {
	.plan_size = sizeof(struct agent_plan),
	.nests = program_nests,
	.plan_early = plan_agent,
	.enter = enter,
	.leave = leave,
	.started = started,
	.finish = finish,
};
