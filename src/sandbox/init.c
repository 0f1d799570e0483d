#include "sandbox/init.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "sandbox/confine.h"
#include "sandbox/keeper.h"
#include "sandbox/limits.h"
#include "sandbox/mounts.h"
#include "sandbox/protocol.h"
#include "sandbox/sessions.h"

static int write_setting(const char *path, const char *text)
{
	auto_close int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -1 : file_write(fd, text, strlen(text));
}

static int map_identity(const struct host *host, struct error *err)
{
	auto_free char *user = text_format("%u %u 1", host->uid, host->uid);
	auto_free char *group = text_format("%u %u 1", host->gid, host->gid);

	if (write_setting("/proc/self/uid_map", user) < 0 ||
	    write_setting("/proc/self/setgroups", "deny") < 0 ||
	    write_setting("/proc/self/gid_map", group) < 0)
		return error_errno(err, "cannot map the user into the new user namespace");
	return 0;
}

struct wiring {
	struct sandbox *sandbox;
	int namespace_fd;
	struct error err;
};

static void *wire(void *context)
{
	struct wiring *wiring = context;
	struct message handover = { 0 };

	if (unshare(CLONE_NEWNET) < 0) {
		error_errno(&wiring->err, "cannot create a network namespace");
		return NULL;
	}
	if (wiring->sandbox->wire(&wiring->sandbox->plan->net, &handover,
				  &wiring->sandbox->command.env, &wiring->err) < 0)
		return NULL;
	handover.type = SESSION_NETWORK;
	if (message_send(wiring->sandbox->channel_fd, &handover) == 0)
		wiring->namespace_fd = open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC);
	if (wiring->namespace_fd < 0)
		error_errno(&wiring->err, "cannot hand over the network");
	message_close_fds(&handover);
	return NULL;
}

/* The network takes as long as the mounts, so a thread makes it meanwhile. */
static int build_with_network(struct sandbox *sandbox, struct root *root, struct error *err)
{
	struct wiring wiring = { sandbox, -1 };
	pthread_t thread;

	errno = pthread_create(&thread, NULL, wire, &wiring);
	if (errno)
		return error_errno(err, "cannot start a thread");

	int result = mounts_build(sandbox->plan, root, err);

	pthread_join(thread, NULL);

	auto_close int namespace_fd = wiring.namespace_fd;

	if (result == 0 && namespace_fd < 0)
		return error_set(err, "%s", wiring.err.text);
	if (result == 0 && setns(namespace_fd, CLONE_NEWNET) < 0)
		return error_errno(err, "cannot enter the network namespace");
	return result;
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
	struct message ready = { .type = SESSION_READY };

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
	struct root root = { 0 };

	if (map_identity(plan->host, err) < 0 || limits_apply(plan, err) < 0)
		return -1;
	if (sethostname(plan->hostname, strlen(plan->hostname)) < 0)
		return error_errno(err, "cannot use the new namespaces");
	if ((sandbox->wire ? build_with_network(sandbox, &root, err)
			   : mounts_build(plan, &root, err)) < 0 ||
	    mounts_enter(&root, err) < 0)
		return -1;
	if (send_ready(sandbox, &root) < 0 || forget_host(sandbox) < 0)
		return error_errno(err, "cannot let go of the host");
	/* All that is above needed capabilities; nothing below has any. */
	return confine(plan, err);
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
	return sessions_serve(sandbox);
}

pid_t init_start(struct sandbox *sandbox, struct error *err)
{
	pid_t pid = (pid_t)syscall(SYS_clone,
				   CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC |
					   CLONE_NEWUTS | CLONE_NEWCGROUP | SIGCHLD,
				   NULL, NULL, NULL, NULL);

	if (pid < 0)
		return error_errno(err, "cannot create the namespaces");
	if (pid > 0)
		return pid;
	/* The supervisor's end of the channel must not outlive the supervisor here. */
	close_others(sandbox);
	_exit(run(sandbox) < 0 ? STATUS_FAILED : 0);
}
