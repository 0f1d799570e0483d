/*
 * Usage: refuse ERRNO CALL... -- PROGRAM ARG...
 * Runs the program under a seccomp filter that answers those calls with that error, as a
 * container's runtime does, or as a kernel without them would. "namespaces" stands for clone and
 * unshare with CLONE_NEWUSER.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
	const char *name;
	unsigned number;
	/* Refused only with one of these bits in the first argument; 0 for always. */
	unsigned flags;
} calls[] = {
	{ "namespaces", SYS_clone, CLONE_NEWUSER },
	{ "namespaces", SYS_unshare, CLONE_NEWUSER },
	{ "unshare", SYS_unshare },
	{ "sethostname", SYS_sethostname },
	{ "mount", SYS_mount },
	{ "mount_setattr", SYS_mount_setattr },
	{ "seccomp", SYS_seccomp },
	{ "landlock", SYS_landlock_create_ruleset },
};

static int refuse(unsigned number, unsigned flags, unsigned code)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, flags, 0, flags ? 1 : 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | code),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof steps / sizeof *steps, steps };

	return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0);
}

int main(int argc, char **argv)
{
	unsigned code = 1;
	char **word = argv + 2;

	while (!strerrorname_np((int)code) || strcmp(strerrorname_np((int)code), argv[1]) != 0)
		code++;
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	for (; strcmp(*word, "--") != 0; word++)
		for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
			if (!strcmp(calls[i].name, *word) &&
			    refuse(calls[i].number, calls[i].flags, code) < 0)
				return 99;
	execvp(word[1], word + 1);
	perror(word[1]);
	return 99;
}
