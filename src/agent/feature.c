/*
 * What a launch and the supervisor do for agents. They only compare stamps; when one is out of
 * date, the helper (main.c) does the work.
 */
#include "plan/feature.h"

#include <inttypes.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>

#include "agent/command.h"
#include "agent/plan.h"
#include "base/ask.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "run/launch.h"
#include "run/run.h"

enum {
	/* An agent gives up two seconds after its token is refused. */
	LOGIN_INTERVAL_MS = 250,
	TRANSCRIPTS_INTERVAL_MS = 3000,
	/* With less left than this, the launch waits for a new token. */
	USABLE_SECONDS = 30,
	RETRY_FIRST_SECONDS = 10,
	RETRY_MAX_SECONDS = 120,
};

/* The helper says itself what went wrong. */
static int run_job(const struct host *host, const struct derived_job *job, struct error *err)
{
	pid_t pid = derived_start(host, job, STDERR_FILENO, err);

	if (pid > 0 && process_wait(pid) != 0)
		return error_set(err, "the agent was not started");
	return pid < 0 ? -1 : 0;
}

/* The sandbox can write the home's generation, which only decides if it gets the host's edits. */
static void import_settings(struct launch *launch, const struct agent *agent)
{
	const struct plan *plan = launch->plan;
	const struct mount *home = mount_find(&plan->mounts, plan->host->home);
	const char *record = text_equal(agent->profile, plan->profile)
				     ? JOB_IMPORTED
				     : text_format(JOB_IMPORTED "/with-%s", agent->name);
	auto_free char *path = home && home->kind == MOUNT_STATE
				       ? text_format("%s/%s/generation", home->source, record)
				       : NULL;
	auto_free char *generation = path ? file_read_text(AT_FDCWD, path, 64) : NULL;
	struct step import = { 0 };

	if (!agent->generation || text_equal(generation, agent->generation))
		return;
	strings_add(&import.argv, AGENT_HELPER_INSIDE, "import",
		    text_format(AGENT_SETTINGS_INSIDE "%s", agent->name), plan->host->home, record,
		    agent->generation);
	/* An earlier run had the real tokens, and the agent may have kept copies. */
	if (generation && !text_after(generation, JOB_BROKERED) &&
	    text_after(agent->generation, JOB_BROKERED))
		settings_each (rule, &agent->rules, KEY_AGENT_DISCARD)
			list_add(&import.argv, rule->value);
	list_add(&launch->steps, import);
}

static bool sandbox_has_news(const struct agent *agent)
{
	struct derived_job job = agent->transcripts;
	auto_free char *directory =
		job.directory ? path_join(job.directory, JOB_SANDBOX_STAMP) : NULL;

	job.directory = directory;
	return directory && !derived_is_current(&job, NULL);
}

static bool host_has_news(const struct agent *agent)
{
	return agent->transcripts.directory && !derived_is_current(&agent->transcripts, NULL);
}

/* A file that cannot cross is reported, and stops nothing. */
static void collect_transcripts(const struct plan *plan)
{
	list_each (agent, &plan->agent->agents)
		if (sandbox_has_news(agent))
			run_job(plan->host, &agent->transcripts, UNREPORTED);
}

static void index_transcripts(struct launch *launch, const struct agent *agent)
{
	const char *script = settings_text(&agent->rules, KEY_AGENT_REINDEX, NULL);
	struct step index = { 0 };

	if (!script || !agent->program || !agent->transcripts.directory ||
	    unlink(path_join(agent->transcripts.directory, JOB_ARRIVED)) < 0)
		return;
	strings_add(&index.argv, "/bin/sh", "-c", script, agent->program);
	list_add(&launch->steps, index);
}

/* Returns whether the published login is current. One that cannot be renewed has no end. */
static bool look_at_login(const struct agent *agent, int64_t *seconds_left)
{
	strings notes = { 0 };
	bool current = derived_is_current(&agent->login, &notes);
	const char *note = derived_find(&notes, "expiry");
	int64_t expiry = note ? strtoll(note, NULL, 10) : 0;

	*seconds_left = expiry && agent->renewal.directory ? expiry - time(NULL) : INT64_MAX;
	strings_free(&notes);
	return current;
}

static int publish_login(const struct host *host, const struct agent *agent, int64_t *seconds_left,
			 struct error *err)
{
	if (look_at_login(agent, seconds_left))
		return 0;
	if (run_job(host, &agent->login, err) < 0)
		return -1;
	look_at_login(agent, seconds_left);
	return 0;
}

static int offer_login(const struct host *host, const struct agent *agent, const char *problem,
		       struct error *err)
{
	strings command = agent_command(agent, KEY_AGENT_LOGIN);
	strings argv = job_make(host, "login").argv;

	if (!command.count)
		return 0;
	if (!ask_possible()) {
		say("%s %s; 'dev-sandbox login %s' logs in for all projects", agent->name, problem,
		    agent->profile);
		return 0;
	}
	say("%s %s", agent->name, problem);
	if (!ask("Log in now, once for the host and all projects?"))
		return 0;
	list_add(&argv, host->project);
	list_append(&argv, &command);

	int status = process_run(
		&(struct program){ .argv = argv.items, .fds = (int[]){ 0, 1, 2 }, .fd_count = 3 },
		err);

	return status > 0 ? error_set(err, "the login did not succeed") : status;
}

static int prepare_login(const struct host *host, const struct agent *agent, struct error *err)
{
	bool needed = agent->needs_login && !agent->has_key;
	int64_t left;

	if (needed && !agent_is_logged_in(agent) &&
	    offer_login(host, agent, "is not logged in", err) < 0)
		return -1;
	if (publish_login(host, agent, &left, err) < 0)
		return -1;
	if (!needed || left >= USABLE_SECONDS)
		return 0;
	run_job(host, &agent->renewal, UNREPORTED);
	if (publish_login(host, agent, &left, err) < 0)
		return -1;
	if (left >= USABLE_SECONDS)
		return 0;
	if (offer_login(host, agent, "has a login that has expired and could not be renewed", err) <
	    0)
		return -1;
	return publish_login(host, agent, &left, err);
}

static int enter(struct launch *launch, struct error *err)
{
	const struct plan *plan = launch->plan;

	list_each (hint, &plan->agent->hints) {
		auto_free char *mark = text_format("told-%016" PRIx64, text_hash(*hint));

		if (mknodat(launch->store.dir_fd, mark, S_IFREG | 0600, 0) == 0)
			say("%s", *hint);
	}
	list_each (agent, &plan->agent->agents) {
		import_settings(launch, agent);
		if (host_has_news(agent))
			run_job(plan->host, &agent->transcripts, UNREPORTED);
		index_transcripts(launch, agent);
		if (agent->login.directory && prepare_login(plan->host, agent, err) < 0)
			return -1;
	}
	list_each (path, &plan->agent->outputs)
		if (mknod(*path, S_IFREG | 0666, 0) < 0 && errno != EEXIST)
			return error_errno(err, "cannot make %s", *path);
	return 0;
}

static void name_resume_command(struct launch *launch)
{
	const struct plan *plan = launch->plan;
	struct derived_job job = job_make(plan->host, "resume");
	strings notes;

	list_append(&job.inputs, &plan->agent->command_inputs);
	derived_add(&job.inputs, "output", launch->last_output);
	if (derived_update(plan->host, &job, DERIVED_PREVIEW, &notes, UNREPORTED) == 0)
		launch->last_line = derived_find(&notes, "line");
}

static int leave(struct launch *launch, struct error *err)
{
	const struct plan *plan = launch->plan;
	struct stat status;

	/* For the last launch, finish() has done this. */
	if (!launch->last)
		collect_transcripts(plan);
	/* On the host, an agent that fails leaves no file. */
	list_each (path, &plan->agent->outputs)
		if (launch->status != 0 && lstat(*path, &status) == 0 && !status.st_size)
			unlink(*path);
	if (plan->agent->running && *launch->last_output)
		name_resume_command(launch);
	return 0;
}

/* One agent's helpers, which the supervisor runs in the background. */
struct upkeep {
	const struct host *host;
	const struct agent *agent;
	pid_t publish_pid, renewal_pid, transcripts_pid;
	time_t next_renewal, retry_seconds;
};

static LIST(struct upkeep *) upkeeps;

static bool is_busy(pid_t *pid)
{
	if (*pid > 0 && waitpid(*pid, NULL, WNOHANG) != 0)
		*pid = 0;
	return *pid > 0;
}

/* By the wall clock and at short intervals, so that a suspended machine catches up at once. */
static void on_login_due(struct watch *watch, short ready)
{
	struct upkeep *upkeep = watch->context;
	const struct agent *agent = upkeep->agent;
	bool renewing = is_busy(&upkeep->renewal_pid);
	int64_t left;

	watch->deadline_ms = loop_now_ms() + LOGIN_INTERVAL_MS;
	if (is_busy(&upkeep->publish_pid))
		return;
	if (!look_at_login(agent, &left)) {
		upkeep->publish_pid = derived_start(upkeep->host, &agent->login, -1, UNREPORTED);
	} else if (left > JOB_RENEWAL_LEAD_SECONDS) {
		upkeep->retry_seconds = upkeep->next_renewal = 0;
	} else if (!renewing && time(NULL) >= upkeep->next_renewal) {
		upkeep->retry_seconds =
			MIN(upkeep->retry_seconds * 2 + RETRY_FIRST_SECONDS, RETRY_MAX_SECONDS);
		upkeep->next_renewal = time(NULL) + upkeep->retry_seconds;
		upkeep->renewal_pid = derived_start(upkeep->host, &agent->renewal, -1, UNREPORTED);
	}
}

static void on_transcripts_due(struct watch *watch, short ready)
{
	struct upkeep *upkeep = watch->context;
	const struct agent *agent = upkeep->agent;

	watch->deadline_ms = loop_now_ms() + TRANSCRIPTS_INTERVAL_MS;
	if (!is_busy(&upkeep->transcripts_pid) && (host_has_news(agent) || sandbox_has_news(agent)))
		upkeep->transcripts_pid =
			derived_start(upkeep->host, &agent->transcripts, -1, UNREPORTED);
}

static int started(struct run *run, struct error *err)
{
	list_each (agent, &run->plan->agent->agents) {
		struct upkeep *upkeep = must(calloc(1, sizeof *upkeep));

		*upkeep = (struct upkeep){ run->plan->host, agent };
		list_add(&upkeeps, upkeep);
		if (agent->login.directory)
			loop_add(&run->loop,
				 (struct watch){ -1, 0, loop_now_ms() + LOGIN_INTERVAL_MS,
						 on_login_due, upkeep });
		if (agent->transcripts.directory)
			loop_add(&run->loop,
				 (struct watch){ -1, 0, loop_now_ms() + TRANSCRIPTS_INTERVAL_MS,
						 on_transcripts_due, upkeep });
	}
	return 0;
}

/*
 * The user may resume on the host at once, so a helper that is still indexing a transcript there is
 * waited for. One that is renewing a login goes on by itself.
 */
static int finish(struct run *run, struct error *err)
{
	list_each (upkeep, &upkeeps)
		if (is_busy(&(*upkeep)->transcripts_pid))
			process_wait((*upkeep)->transcripts_pid);
	collect_transcripts(run->plan);
	return 0;
}

const struct feature agent_feature = {
	.plan_size = sizeof(struct agent_plan),
	.nests = agent_nests,
	.plan_early = plan_agent,
	.enter = enter,
	.leave = leave,
	.started = started,
	.finish = finish,
};
