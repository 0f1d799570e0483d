#include "run/probe.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/process.h"
#include "sandbox/bind.h"

const char *const probe_names[PROBE_COUNT] = {
	[PROBE_USER_NAMESPACE] = "user namespaces",
	[PROBE_OTHER_NAMESPACES] = "other namespaces",
	[PROBE_MOUNTS] = "mounts",
	[PROBE_PROC] = "a new /proc",
	[PROBE_SECCOMP] = "seccomp filters",
	[PROBE_NETWORK_NAMESPACE] = "network namespaces",
};

int probe_run(int namespaces, int (*attempt)(const void *context), const void *context)
{
	uid_t uid = geteuid();
	gid_t gid = getegid();
	pid_t pid = (pid_t)syscall(SYS_clone, CLONE_NEWUSER | namespaces | SIGCHLD, NULL, NULL,
				   NULL, NULL);

	if (pid < 0)
		return errno;
	if (pid == 0) {
		bool failed = identity_map(uid, gid) < 0 || attempt(context) < 0;

		_exit(failed ? errno : 0);
	}

	int status = process_wait(pid);

	/* Some seccomp filters refuse by killing. */
	return status == 128 + SIGSYS ? EPERM : status;
}

/* AppArmor may grant the namespace and withhold the capabilities that it should come with. */
static int use_capability(const void *unused)
{
	return unshare(CLONE_NEWUTS) < 0 && errno != ENOSPC && errno != EINVAL ? -1 : 0;
}

static int name_host(const void *unused)
{
	return sethostname("sandbox", strlen("sandbox"));
}

static int switch_root(const void *unused)
{
	if (syscall(SYS_mount, NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		return -1;

	auto_close int old_fd = open("/", O_PATH | O_CLOEXEC);
	auto_close int fd = bind_create("tmpfs", (const char *[]){ NULL }, BIND_WRITABLE);

	if (bind_attach(fd, old_fd) < 0 || bind_restrict(fd, 0, BIND_READ_ONLY) < 0 ||
	    fchdir(fd) < 0)
		return -1;
	return (int)syscall(SYS_pivot_root, ".", ".");
}

static int mount_proc(const void *unused)
{
	return bind_create("proc", (const char *[]){ NULL }, BIND_WRITABLE | MOUNT_ATTR_NOEXEC);
}

static int install_filter(const void *unused)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return -1;
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
			    &(struct sock_fprog){ 1, &allow });
}

static int leave_network(const void *unused)
{
	return unshare(CLONE_NEWNET);
}

int probe_try(enum probe probe)
{
	static const struct {
		int namespaces;
		int (*attempt)(const void *);
	} probes[PROBE_COUNT] = {
		[PROBE_USER_NAMESPACE] = { 0, use_capability },
		[PROBE_OTHER_NAMESPACES] = { CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC |
						     CLONE_NEWUTS | CLONE_NEWCGROUP,
					     name_host },
		[PROBE_MOUNTS] = { CLONE_NEWNS, switch_root },
		[PROBE_PROC] = { CLONE_NEWNS | CLONE_NEWPID, mount_proc },
		[PROBE_SECCOMP] = { 0, install_filter },
		[PROBE_NETWORK_NAMESPACE] = { 0, leave_network },
	};

	return probe_run(probes[probe].namespaces, probes[probe].attempt, NULL);
}
