/* Starts the guard's helper for a sandbox (protocol.h), and tells each launch what is pending. */
#include <poll.h>

#include "base/file.h"
#include "base/process.h"
#include "guard/device.h"
#include "guard/plan.h"
#include "guard/protocol.h"
#include "guard/shelf.h"
#include "run/launch.h"
#include "run/run.h"

static int server_fd = -1, mounter_fd = -1;
static const char *reminder;

int guard_check_device(struct error *err)
{
	if (access("/dev/fuse", R_OK | W_OK) == 0)
		return 0;
	return error_set(
		err,
		"the guard needs /dev/fuse: %m. Load the module 'fuse' and give the device mode "
		"0666, or start the container with '--device /dev/fuse'. Without it, --copy "
		"works on a copy of the project, and --no-guard lets the sandbox change what "
		"the host runs");
}

static void add_field(struct buffer *job, int letter, const char *text)
{
	buffer_format(job, "%c", letter);
	buffer_add_field(job, text);
}

static int write_job(const struct plan *plan)
{
	struct buffer job = { 0 };

	add_field(&job, JOB_PROJECT, plan->host->project);
	list_each (rule, &plan->guard->rules)
		add_field(&job, (int)rule->kind, rule->text);
	list_each (mount, &plan->mounts) {
		if (!mount_encloses(mount))
			continue;
		add_field(&job, JOB_TARGET, mount->target);
		if (mount->kind == MOUNT_WRITABLE)
			add_field(&job, JOB_SOURCE, mount->source);
	}

	auto_free char *bytes = job.data;

	return file_in_memory(bytes, job.length);
}

static int prepare(struct run *run, struct error *err)
{
	int server[2], mounter[2];

	if (!run->plan->guard->enabled)
		return 0;
	if (guard_check_device(err) < 0)
		return -1;

	auto_close int job_fd = write_job(run->plan);

	if (job_fd < 0 || message_pair(server) < 0 || message_pair(mounter) < 0)
		return error_errno(err, "cannot start the guard");

	const char *argv[] = { host_libexec(run->plan->host, "guard"), NULL };
	int fds[] = { job_fd, -1, -1, server[1], mounter[1] };
	pid_t pid = process_start(
		&(struct program){ argv, .fds = fds, .fd_count = COUNT(fds), .background = true },
		err);

	close(server[1]);
	close(mounter[1]);
	server_fd = server[0];
	mounter_fd = mounter[0];
	return pid < 0 ? -1 : 0;
}

/* Returns 1 for GUARD_DONE, and 0 for a notice. */
static int receive(struct error *err)
{
	struct message message;

	if (message_receive(server_fd, &message) <= 0) {
		close(take_fd(&server_fd));
		return error_set(err, "the guard's server has died, so the sandbox was stopped");
	}
	message_close_fds(&message);
	if (message.type == GUARD_NOTICE)
		say("%s", message.text);
	return message.type == GUARD_FAILED ? error_set(err, "%s", message.text)
					    : message.type == GUARD_DONE;
}

static int await_done(struct error *err)
{
	int result;

	while ((result = receive(err)) == 0)
		continue;
	return result < 0 ? -1 : 0;
}

static void on_message(struct watch *watch, short ready)
{
	struct error err;

	if (receive(&err) >= 0)
		return;
	watch->events = 0;
	run_abort(watch->context, &err);
}

static int ready(struct run *run, struct message *handover, struct error *err)
{
	if (server_fd < 0)
		return 0;
	/* If that fails, the server says why. */
	message_send(mounter_fd, &(struct message){ GUARD_NAMESPACES, .fd_count = 2,
						    .fds = { run->mount_fds[MOUNT_FD_USER_NS],
							     run->mount_fds[MOUNT_FD_MOUNT_NS] } });
	close(take_fd(&mounter_fd));
	if (await_done(err) < 0)
		return -1;
	loop_add(&run->loop, (struct watch){ server_fd, POLLIN, 0, on_message, run });
	return 0;
}

/* Closing inotify takes the helper some milliseconds more, which nobody waits for. */
static int finish(struct run *run, struct error *err)
{
	/* The mounter has been given no namespaces if the launch has failed. Then so does the
	 * server. */
	bool launched = mounter_fd < 0;

	release_fd(&mounter_fd);
	if (server_fd < 0)
		return 0;
	message_notify(server_fd, GUARD_END, 0);
	return await_done(err) < 0 && launched ? -1 : 0;
}

static int enter(struct launch *launch, struct error *err)
{
	reminder = launch->plan->guard->enabled ? shelf_notice(launch->plan->host) : NULL;
	if (reminder)
		say("%s", reminder);
	return 0;
}

/* The reminder has long scrolled away only where the user has stayed inside. */
static int leave(struct launch *launch, struct error *err)
{
	const struct plan *plan = launch->plan;
	auto_free char *notice =
		plan->guard->enabled && launch->ran ? shelf_notice(plan->host) : NULL;

	if (notice && (plan->interactive || plan->runs_profile || !text_equal(notice, reminder)))
		say("%s", notice);
	return 0;
}

const struct feature guard_feature = {
	.plan_size = sizeof(struct guard_plan),
	.plan_late = plan_guard,
	.enter = enter,
	.leave = leave,
	.prepare = prepare,
	.ready = ready,
	.finish = finish,
};
