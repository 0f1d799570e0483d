#include "guard/confine.h"

#include <sched.h>
#include <seccomp.h>
#include <sys/capability.h>
#include <sys/prctl.h>

#include "base/file.h"
#include "base/identity.h"
#include "guard/rules.h"
#include "sandbox/bind.h"

/* A name that this machine does not have is skipped. */
static const char calls[] =
	"access brk clock_gettime clock_nanosleep close exit exit_group faccessat faccessat2 fchmod "
	"fcntl fdatasync flock fstat fstatfs fsync ftruncate futex getdents64 getegid geteuid getpid "
	"getrandom gettid getuid inotify_add_watch inotify_init1 inotify_rm_watch linkat lseek lstat "
	"madvise memfd_create mkdirat mmap mremap munmap newfstatat openat openat2 pipe2 poll ppoll "
	"pread64 pwrite64 read readlink readlinkat recvmsg renameat renameat2 restart_syscall "
	"rt_sigprocmask rt_sigreturn sendmsg sigaltstack stat statx symlinkat time unlinkat "
	"utimensat wait4 write writev";

static int share(int root_fd, const char *path)
{
	auto_close int source_fd = file_open(AT_FDCWD, path, O_PATH);
	auto_close int target_fd = file_make_directory(root_fd, path + 1, 0700);

	return source_fd < 0 || target_fd < 0
		       ? -1
		       : bind_at(source_fd, "", target_fd, BIND_WRITABLE | MOUNT_ATTR_NOEXEC);
}

static int restrict_files(const struct guard *guard)
{
	const struct host *host = guard->host;
	strings paths = { 0 }, shared = { 0 };

	if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0 || identity_map(host->uid, host->gid) < 0)
		return -1;

	auto_close int top_fd = open("/", O_PATH | O_CLOEXEC);
	auto_close int root_fd =
		bind_create("tmpfs", (const char *[]){ "mode", "0700", NULL }, BIND_WRITABLE);

	/* Paths start beneath what is on top of "/", so they still lead to the host's files. */
	if (bind_attach(root_fd, top_fd) < 0 || mkdirat(root_fd, &CONFINE_SCRATCH[1], 0700) < 0)
		return -1;
	list_append(&paths, &guard->roots);
	list_append(&paths, &guard->git_dirs);
	list_add(&paths, guard->state);
	strings_sort(&paths);
	list_each (path, &paths) {
		if (!rules_around(&shared, *path) && share(root_fd, *path) < 0)
			return -1;
		list_add(&shared, *path);
	}
	return fchdir(root_fd) < 0 ? -1 : chroot(".");
}

static int restrict_capabilities(void)
{
	cap_t kept = must(cap_from_text("cap_dac_override=ep"));
	int result = cap_set_proc(kept);

	cap_free(kept);
	return result < 0 ? -1 : prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
}

static int restrict_calls(void)
{
	scmp_filter_ctx filter = must(seccomp_init(SCMP_ACT_ERRNO(ENOSYS)));
	strings names = text_split(calls, " ");
	int result = seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);

	list_each (name, &names) {
		int call = seccomp_syscall_resolve_name(*name);

		if (call >= 0 && result == 0)
			result = seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0);
	}
	if (result == 0)
		result = seccomp_load(filter);
	seccomp_release(filter);
	return result < 0 ? error_code(-result) : 0;
}

int confine_server(const struct guard *guard, struct error *err)
{
	if (restrict_files(guard) < 0 || restrict_capabilities() < 0 || restrict_calls() < 0)
		return error_errno(err, "cannot confine the guard's server");
	return 0;
}
