#include "run/run.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/process.h"
#include "plan/env.h"
#include "run/diagnose.h"
#include "run/keeping.h"
#include "run/placeholders.h"
#include "run/session.h"
#include "sandbox/init.h"
#include "sandbox/protocol.h"
#include "store/running.h"

struct supervisor {
	/* First, so that run_abort() finds the rest. */
	struct run run;
	struct session session;
	struct running running;
	struct init sandbox;
	int channel_fd;
	/* How many features were prepared. */
	size_t prepared;
	struct keeping keeping;
	struct background *background;
};

void run_abort(struct run *run, const struct error *cause)
{
	struct session *session = &((struct supervisor *)run)->session;

	if (!session->failed)
		session->failure = *cause;
	session->failed = true;
	if (run->init_pid > 0)
		kill(run->init_pid, SIGKILL);
}

void run_cover(struct run *run, mount_list *rows)
{
	keeping_add(&((struct supervisor *)run)->keeping, rows);
}

/* Init is reaped only after every other process of the sandbox. */
static void run_end_init(struct run *run)
{
	process_kill(run->init_pid);
	run->init_pid = 0;
}

static int prepare(struct supervisor *supervisor, struct error *err)
{
	struct run *run = &supervisor->run;

	for (; supervisor->prepared < FEATURE_COUNT; supervisor->prepared++) {
		const struct feature *feature = features[supervisor->prepared];

		if (feature->prepare && feature->prepare(run, err) < 0)
			return -1;
	}
	return placeholders_note(run->plan, &run->store, err);
}

static int start_init(struct supervisor *supervisor, struct error *err)
{
	struct init *sandbox = &supervisor->sandbox;
	const struct plan *plan = sandbox->plan;
	int ends[2];

	/* Only now, since features may have added to them. */
	sandbox->command.argv = plan->argv;
	sandbox->command.env = plan_environment(plan);
	sandbox->command.directory = plan->directory;
	sandbox->command.steps = plan->steps.items;
	sandbox->command.step_count = plan->steps.count;
	sandbox->listener_fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (sandbox->listener_fd < 0 || message_pair(ends) < 0)
		return error_errno(err, "cannot make a socket");
	supervisor->channel_fd = ends[0];
	sandbox->channel_fd = ends[1];
	supervisor->run.init_pid = init_start(sandbox, supervisor->run.cgroup_fd, err);
	close(ends[1]);
	return supervisor->run.init_pid < 0 ? diagnose_launch(plan->host, err->text, err) : 0;
}

static int announce(struct supervisor *supervisor, struct error *err)
{
	struct run *run = &supervisor->run;
	auto_close int listener_fd = supervisor->sandbox.listener_fd;

	supervisor->running.profile = run->plan->profile;
	supervisor->running.init_pid = run->init_pid;
	if (running_add(&run->store, &supervisor->running, listener_fd, err) < 0)
		return -1;
	run->directory = supervisor->running.directory;
	run->directory_fd = supervisor->running.dir_fd;
	for (size_t i = 0; i < FEATURE_COUNT; i++)
		if (features[i]->started && features[i]->started(run, err) < 0)
			return -1;
	return 0;
}

static int receive(struct supervisor *supervisor, struct message *message, struct error *err)
{
	if (message_receive(supervisor->channel_fd, message) <= 0)
		return error_set(err, "the sandbox was killed while it was being built");
	if (message->type == SESSION_FAILED)
		return diagnose_launch(supervisor->run.plan->host, message->text, err);
	return 0;
}

static int await_ready(struct supervisor *supervisor, struct error *err)
{
	static struct message handovers[FEATURE_COUNT];
	struct message *ready = &supervisor->keeping.ready;
	struct run *run = &supervisor->run;

	for (size_t i = 0; i < FEATURE_COUNT; i++)
		if ((features[i]->build || features[i]->mounted) &&
		    receive(supervisor, &handovers[i], err) < 0)
			return -1;
	if (receive(supervisor, ready, err) < 0)
		return -1;
	memcpy(run->mount_fds, ready->fds, sizeof run->mount_fds);
	for (size_t i = 0; i < FEATURE_COUNT; i++)
		if (features[i]->ready && features[i]->ready(run, &handovers[i], err) < 0)
			return -1;
	return 0;
}

static int supervise(struct supervisor *supervisor, struct error *err)
{
	struct session *session = &supervisor->session;
	struct run *run = &supervisor->run;

	if (prepare(supervisor, err) < 0 || start_init(supervisor, err) < 0 ||
	    streams_start(&session->streams, err) < 0 || announce(supervisor, err) < 0 ||
	    session_start(session, supervisor->channel_fd, &run->loop, err) < 0)
		return -1;
	/* If init has failed, it has said why. */
	message_notify(supervisor->channel_fd, SESSION_GO, 0);
	if (await_ready(supervisor, err) < 0)
		return -1;
	keeping_schedule(&supervisor->keeping, run);
	session->before_stop = keeping_start;
	session->context = &supervisor->keeping;
	/* A lasting sandbox has only steps to run, and ends early only if one of them fails. */
	while (!session->closed && !session->failed &&
	       !(session->ended && !session->running && supervisor->sandbox.lasting)) {
		loop_step(&run->loop);
		if (session->running &&
		    background_ready(supervisor->background, run->directory_fd, err) < 0)
			return -1;
	}
	return 0;
}

/* Returns the exit status. */
static int finish(struct supervisor *supervisor)
{
	struct run *run = &supervisor->run;
	struct error err;

	message_close_fds(&supervisor->keeping.ready);
	run_end_init(run);
	process_kill(supervisor->keeping.pid);

	int status = session_finish(&supervisor->session, &err);

	if (status < 0)
		say("%s", err.text);
	while (supervisor->prepared--) {
		const struct feature *feature = features[supervisor->prepared];

		if (feature->finish && feature->finish(run, &err) < 0) {
			say("%s", err.text);
			status = status ? status : -1;
		}
	}
	running_remove(&supervisor->running);
	if (store_leave(&run->store)) {
		running_sweep(&run->store);
		placeholders_remove(&run->store);
	}
	store_close(&run->store);
	return status < 0 ? STATUS_FAILED : status;
}

int run_sandbox(struct plan *plan, struct background *background, struct error *err)
{
	struct supervisor *supervisor = must(calloc(1, sizeof *supervisor));

	supervisor->run.plan = plan;
	supervisor->run.cgroup_fd = -1;
	supervisor->background = background;
	supervisor->sandbox = (struct init){ plan, .lasting = !plan->argv.count };
	supervisor->sandbox.command.streams.interactive = plan->interactive;
	supervisor->sandbox.command.streams.announce = background;
	supervisor->running.kind = !plan->argv.count ? RUNNING_UP
				   : background	     ? RUNNING_DETACHED
						     : RUNNING_FOREGROUND;
	supervisor->running.fingerprint = plan->fingerprint;
	if (store_open(plan->host, &supervisor->run.store, err) < 0 ||
	    session_open(&supervisor->session, &supervisor->sandbox.command.streams, err) < 0)
		return -1;
	if (supervise(supervisor, err) < 0)
		run_abort(&supervisor->run, err);

	int status = finish(supervisor);

	session_pass_interrupt(&supervisor->session);
	return status;
}
