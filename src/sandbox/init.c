#include "sandbox/init.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/identity.h"
#include "copy/plan.h"
#include "net/plan.h"
#include "sandbox/confine.h"
#include "sandbox/keeper.h"
#include "sandbox/limits.h"
#include "sandbox/mounts.h"
#include "sandbox/protocol.h"
#include "sandbox/sessions.h"

struct mounting {
	struct root *root;
	/* Held while the first thread mounts, which takes the host's files. */
	pthread_mutex_t host_in_use;
	int result;
	struct error err;
};

/* The second thread. The root that it enters becomes the whole process's. */
static void *make_root(void *context)
{
	struct mounting *mounting = context;

	mounting->result = mounts_build(mounting->root, &mounting->err);
	pthread_mutex_lock(&mounting->host_in_use);
	if (mounting->result == 0)
		mounting->result = mounts_enter(mounting->root, &mounting->err);
	pthread_mutex_unlock(&mounting->host_in_use);
	return NULL;
}

static int make_network(struct sandbox *sandbox, struct error *err)
{
	struct message handover = { 0 };

	if (!sandbox->wire)
		return 0;
	if (unshare(CLONE_NEWNET) < 0)
		return error_errno(err, "cannot create a network namespace");
	if (sandbox->wire(sandbox->plan->net, &handover, &sandbox->command.env, err) < 0)
		return -1;
	handover.type = SESSION_NETWORK;
	if (message_send(sandbox->channel_fd, &handover) < 0)
		return error_errno(err, "cannot hand over the network");
	return 0;
}

/*
 * A second thread starts on the mounts, and this one helps once it has made the network. The
 * network and the confinement apply to this thread alone, which is the only one left afterwards.
 */
static int make_all(struct sandbox *sandbox, struct root *root, struct error *err)
{
	static struct mounting mounting = { .host_in_use = PTHREAD_MUTEX_INITIALIZER };
	mode_t users_mask = umask(0);
	pthread_t thread;

	mounting.root = root;
	errno = pthread_create(&thread, NULL, make_root, &mounting);
	if (errno)
		return error_errno(err, "cannot start a thread");
	/* After a failure init exits, and the other thread with it. */
	if (make_network(sandbox, err) < 0 || confine_privileges(err) < 0)
		return -1;
	pthread_mutex_lock(&mounting.host_in_use);
	if (mounts_build(root, err) < 0)
		return -1;
	pthread_mutex_unlock(&mounting.host_in_use);
	if (confine_calls(sandbox->plan, err) < 0)
		return -1;
	pthread_join(thread, NULL);
	umask(users_mask);
	return mounting.result < 0 ? error_set(err, "%s", mounting.err.text) : 0;
}

static void close_others(const struct sandbox *sandbox)
{
	const int *streams = sandbox->command.streams.fds;
	int kept[] = { sandbox->channel_fd, sandbox->listener_fd, streams[0], streams[1],
		       streams[2] };

	file_close_others(kept, COUNT(kept));
}

/* Leaves init with no descriptor of the host's, and no copy of its environment in /proc. */
static int forget_host(const struct sandbox *sandbox)
{
	int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);

	for (int fd = 0; fd < 3; fd++)
		if (dup2(null_fd, fd) < 0)
			return -1;
	close_others(sandbox);
	for (char **variable = environ; *variable; variable++)
		explicit_bzero(*variable, strlen(*variable));
	return 0;
}

static int send_ready(const struct sandbox *sandbox, const struct root *root)
{
	/* forget_host() closes it. */
	int rmdir_fd = sandbox->plan->copy->overlaid ? confine_report_rmdir() : -1;
	struct message ready = { .type = SESSION_READY };

	if (rmdir_fd >= 0 &&
	    message_send(sandbox->channel_fd, &(struct message){ SESSION_RMDIR, .fds = { rmdir_fd },
								 .fd_count = 1 }) < 0)
		return -1;
	if (keeper_is_needed(sandbox->plan)) {
		ready.fds[KEEPER_USER_NS] = open("/proc/self/ns/user", O_RDONLY | O_CLOEXEC);
		ready.fds[KEEPER_MOUNT_NS] = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
		ready.fds[KEEPER_STAGE] = root->stage_fd;
		ready.fd_count = KEEPER_FDS;
	}
	return message_send(sandbox->channel_fd, &ready);
}

static int build(struct sandbox *sandbox, struct error *err)
{
	const struct plan *plan = sandbox->plan;
	static struct root root = { .lock = PTHREAD_MUTEX_INITIALIZER };

	root.plan = plan;
	if (identity_map(plan->host->uid, plan->host->gid) < 0)
		return error_errno(err, "cannot map the user into the new user namespace");
	if (limits_apply(plan, err) < 0)
		return -1;
	if (sethostname(plan->hostname, strlen(plan->hostname)) < 0)
		return error_errno(err, "cannot use the new namespaces");
	if (make_all(sandbox, &root, err) < 0)
		return -1;
	if (send_ready(sandbox, &root) < 0 || forget_host(sandbox) < 0)
		return error_errno(err, "cannot let go of the host");
	/* All that is above needed capabilities; nothing below has any. */
	return confine_rights(plan, err);
}

static int run(struct sandbox *sandbox)
{
	struct message go;
	struct error err;

	/* Should the supervisor be dead already, there is no SESSION_GO. */
	prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
	if (build(sandbox, &err) < 0)
		return message_fail(sandbox->channel_fd, SESSION_FAILED, &err);
	if (message_receive(sandbox->channel_fd, &go) <= 0 || go.type != SESSION_GO)
		return -1;
	if (sessions_serve(sandbox) < 0)
		return -1;
	/* The kernel would do this as init ends, but so the supervisor can go on sooner. */
	kill(-1, SIGKILL);
	while (waitpid(-1, NULL, __WALL) > 0)
		continue;
	return message_notify(sandbox->channel_fd, SESSION_EMPTY, 0);
}

pid_t init_start(struct sandbox *sandbox, struct error *err)
{
	pid_t pid =
		limits_clone(sandbox->plan, CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID |
						    CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP);

	if (pid < 0)
		return error_errno(err, "cannot create the namespaces");
	if (pid > 0) {
		/* If init shares our processor, it has the more urgent work. */
		sched_yield();
		return pid;
	}
	/* The supervisor's end of the channel must not outlive the supervisor here. */
	close_others(sandbox);
	_exit(run(sandbox) < 0 ? STATUS_FAILED : 0);
}
