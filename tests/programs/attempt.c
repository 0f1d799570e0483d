/* Makes one system call that no common program makes, and prints "ok" or the error. */
#include <errno.h>
#include <fcntl.h>
#include <linux/vm_sockets.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HIGH_BITS (1UL << 32)

struct attempt {
	const char *name;
	long number;
	unsigned long arguments[3];
};

static char zeros[256];

static long call_as_i386(const struct attempt *attempt)
{
	long result = -ENOSYS;

#ifdef __x86_64__
	__asm__ volatile("int $0x80"
			 : "=a"(result)
			 : "a"(attempt->number), "b"(attempt->arguments[0]),
			   "c"(attempt->arguments[1]), "d"(attempt->arguments[2])
			 : "memory");
#endif
	errno = (int)-result;
	return (int)result;
}

int main(int argc, char **argv)
{
	const struct attempt attempts[] = {
		{ "inject", SYS_ioctl, { 0, TIOCSTI, (unsigned long)"x" } },
		{ "inject-high-bits", SYS_ioctl, { 0, TIOCSTI | HIGH_BITS, (unsigned long)"x" } },
		{ "window-size", SYS_ioctl, { 0, TIOCGWINSZ, (unsigned long)zeros } },
		{ "keyring", SYS_keyctl, { 0, (unsigned long)-3, 1 } },
		{ "bpf", SYS_bpf, { 0 } },
		{ "io_uring", SYS_io_uring_setup, { 1, (unsigned long)zeros } },
		{ "mount", SYS_fsopen, { (unsigned long)"tmpfs" } },
		{ "inet", SYS_socket, { AF_INET, SOCK_STREAM } },
		{ "vsock", SYS_socket, { AF_VSOCK, SOCK_STREAM } },
		{ "vsock-high-bits", SYS_socket, { AF_VSOCK | HIGH_BITS, SOCK_STREAM } },
		{ "unshare-files", SYS_unshare, { CLONE_FILES } },
		{ "unshare-user", SYS_unshare, { CLONE_NEWUSER } },
		{ "clone-user", SYS_clone, { CLONE_NEWUSER | SIGCHLD } },
		{ "clone3", SYS_clone3, { 0 } },
		{ "unlisted", SYS_quotactl, { 0 } },
		{ "newer", SYS_landlock_restrict_self + 11, { 0 } },
		{ "x32", SYS_getpid | 0x40000000, { 0 } },
		{ "trace-init", SYS_ptrace, { PTRACE_SEIZE, 1 } },
		{ "i386-getpid", 20, { 0 } },
		{ "i386-unshare-user", 310, { CLONE_NEWUSER } },
		{ "i386-inject", 54, { 0, TIOCSTI } },
		{ "i386-keyring", 288, { 0, (unsigned long)-3, 1 } },
		{ "i386-vsock", 359, { AF_VSOCK, SOCK_STREAM } },
		{ "i386-socketcall", 102, { 1 } },
	};

	for (size_t i = 0; argc == 2 && i < sizeof attempts / sizeof *attempts; i++) {
		const struct attempt *attempt = &attempts[i];
		const unsigned long *arguments = attempt->arguments;

		if (strcmp(attempt->name, argv[1]) != 0)
			continue;

		long result = strncmp(attempt->name, "i386", 4) == 0
				      ? call_as_i386(attempt)
				      : syscall(attempt->number, arguments[0], arguments[1],
						arguments[2], 0, 0);

		if (result != 0 || attempt->number != SYS_clone)
			puts(result < 0 ? strerrorname_np(errno) : "ok");
		return 0;
	}
	return 2;
}
