#include "run/run.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/process.h"
#include "net/wire.h"
#include "plan/env.h"
#include "run/diagnose.h"
#include "run/placeholders.h"
#include "run/session.h"
#include "sandbox/init.h"
#include "sandbox/keeper.h"
#include "sandbox/protocol.h"
#include "store/running.h"

enum {
	/* A command that ends sooner does not pay for a keeper. */
	KEEPER_DELAY_MS = 10
};

static const struct feature *const features[] = { &run_limits, &run_copy,  &run_guard,
						  &run_tools,  &run_agent, &run_network };

struct supervisor {
	/* First, so that run_abort() finds the rest. */
	struct run run;
	struct session session;
	struct running running;
	struct sandbox sandbox;
	int channel_fd;
	/* How many features were prepared. */
	size_t prepared;
	/* SESSION_READY, with the keeper's descriptors until it is started. */
	struct message ready;
	pid_t keeper_pid;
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

static void on_keeper(struct watch *watch, short ready)
{
	struct message message;
	struct error err;

	watch->events = 0;
	error_set(&err, "%s; the sandbox was stopped",
		  message_receive(watch->fd, &message) > 0
			  ? message.text
			  : "the keeper of covered files was killed");
	run_abort(watch->context, &err);
}

static void start_keeper(void *context)
{
	struct supervisor *supervisor = context;
	const int *fds = supervisor->ready.fds;
	pid_t parent = getpid(), pid;
	struct error err;
	int ends[2];

	if (supervisor->ready.fd_count != KEEPER_FDS)
		return;
	if (message_pair(ends) < 0 || (pid = fork()) < 0) {
		error_errno(&err, "cannot start the keeper of covered files");
		run_abort(&supervisor->run, &err);
		return;
	}
	if (pid == 0) {
		file_close_others((int[]){ ends[1], fds[0], fds[1], fds[2] }, 4);
		close_range(0, 2, 0);
		/* It goes on while the user's job is stopped. */
		setsid();
		keeper_run(supervisor->run.plan, fds, parent, &err);
		_exit(-message_fail(ends[1], SESSION_FAILED, &err));
	}
	supervisor->keeper_pid = pid;
	close(ends[1]);
	message_close_fds(&supervisor->ready);
	loop_add(&supervisor->run.loop, (struct watch){ ends[0], POLLIN, .handle = on_keeper,
							.context = &supervisor->run });
}

static void on_keeper_due(struct watch *watch, short ready)
{
	start_keeper(watch->context);
}

static int prepare(struct supervisor *supervisor, struct error *err)
{
	struct run *run = &supervisor->run;

	for (; supervisor->prepared < COUNT(features); supervisor->prepared++) {
		const struct feature *feature = features[supervisor->prepared];

		if (feature->prepare && feature->prepare(run, err) < 0)
			return -1;
	}
	return placeholders_note(run->plan, &run->store, err);
}

static int start_init(struct supervisor *supervisor, struct error *err)
{
	struct sandbox *sandbox = &supervisor->sandbox;
	const struct plan *plan = sandbox->plan;
	int ends[2];

	sandbox->command.argv = plan->argv;
	sandbox->command.env = plan_environment(plan);
	sandbox->command.directory = plan->directory;
	sandbox->command.steps = plan->steps.items;
	sandbox->command.step_count = plan->steps.count;
	sandbox->wire = plan->net.mode == NET_HOST ? NULL : net_wire;
	sandbox->listener_fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (sandbox->listener_fd < 0 || message_pair(ends) < 0)
		return error_errno(err, "cannot make a socket");
	supervisor->channel_fd = ends[0];
	sandbox->channel_fd = ends[1];
	supervisor->run.init_pid = init_start(sandbox, err);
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
	for (size_t i = 0; i < COUNT(features); i++)
		if (features[i]->started && features[i]->started(run, err) < 0)
			return -1;
	return 0;
}

static int await_ready(struct supervisor *supervisor, struct error *err)
{
	struct message *message = &supervisor->ready;
	struct run *run = &supervisor->run;

	do {
		if (message_receive(supervisor->channel_fd, message) <= 0)
			return error_set(err, "the sandbox was killed while it was being built");
		if (message->type == SESSION_FAILED)
			return diagnose_launch(run->plan->host, message->text, err);
		if (message->type == SESSION_NETWORK)
			run->network = *message;
	} while (message->type != SESSION_READY);
	for (size_t i = 0; i < COUNT(features); i++)
		if (features[i]->ready && features[i]->ready(run, err) < 0)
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
	session->before_stop = start_keeper;
	session->context = supervisor;
	loop_add(&run->loop, (struct watch){ -1, 0, loop_now_ms() + KEEPER_DELAY_MS, on_keeper_due,
					     supervisor });
	while (!session->closed && !session->failed)
		loop_step(&run->loop);
	return 0;
}

static void end_process(pid_t pid)
{
	if (pid > 0 && kill(pid, SIGKILL) == 0)
		process_wait(pid);
}

/* Returns the exit status. */
static int finish(struct supervisor *supervisor)
{
	struct run *run = &supervisor->run;
	struct error err;

	message_close_fds(&supervisor->ready);
	/* Init is reaped only after every other process of the sandbox. */
	end_process(run->init_pid);
	run->init_pid = 0;
	end_process(supervisor->keeper_pid);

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

int run_sandbox(struct plan *plan, struct error *err)
{
	struct supervisor *supervisor = must(calloc(1, sizeof *supervisor));

	supervisor->run.plan = plan;
	supervisor->sandbox.plan = plan;
	if (store_open(plan->host, &supervisor->run.store, err) < 0 ||
	    session_open(&supervisor->session, plan->interactive,
			 &supervisor->sandbox.command.streams, err) < 0)
		return -1;
	if (supervise(supervisor, err) < 0)
		run_abort(&supervisor->run, err);

	int status = finish(supervisor);

	session_pass_interrupt(&supervisor->session);
	return status;
}
