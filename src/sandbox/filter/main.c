/*
 * Runs at build time, and prints the seccomp filters as C arrays.
 *
 * The policy is the allowlist in calls.h. It is compiled as its complement: a rule for each call
 * that exists and is not listed, and a bound above which no number is known. That is a third of
 * the size, which the kernel's time to load it follows, and lets a rule refuse single arguments.
 */
#include <errno.h>
#include <linux/filter.h>
#include <sched.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "sandbox/filter/calls.h"

enum {
	NUMBER_MAX = 1023
};

struct machine {
	const char *macro;
	uint32_t abis[2];
	size_t abi_count;
};

static const struct machine machines[] = {
	{ "__x86_64__", { SCMP_ARCH_X86_64, SCMP_ARCH_X86 }, 2 },
	{ "__aarch64__", { SCMP_ARCH_AARCH64 }, 1 },
};

static void check(int result, const char *what)
{
	if (result < 0) {
		fprintf(stderr, "filter: %s: %s\n", what, strerror(-result));
		exit(EXIT_FAILURE);
	}
}

static bool is_listed(const char *list, const char *name)
{
	size_t length = strlen(name);

	for (const char *at = list; (at = strstr(at, name)); at += length)
		if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
			return true;
	return false;
}

/* Returns the highest number that is allowed. Those below it that have no name are unused. */
static int refuse_unlisted(scmp_filter_ctx filter, uint32_t abi, bool nested)
{
	int highest = 0;

	for (int number = NUMBER_MAX; number >= 0; number--) {
		char *name = seccomp_syscall_resolve_num_arch(abi, number);

		if (!name)
			continue;

		bool for_nesting = is_listed(calls_nested, name);
		unsigned code = for_nesting || is_listed(calls_refused, name) ? EPERM : ENOSYS;

		if (is_listed(calls_allowed, name) || (nested && for_nesting))
			highest = highest ? highest : number;
		else
			check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(code),
					       seccomp_syscall_resolve_name(name), 0),
			      name);
		free(name);
	}
	return highest;
}

static void refuse(scmp_filter_ctx filter, unsigned code, int call, struct scmp_arg_cmp when)
{
	check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(code), call, 1, when), "refuse an argument");
}

static void refuse_arguments(scmp_filter_ctx filter, bool nested)
{
	static const unsigned injections[] = { TIOCSTI, TIOCLINUX, TIOCSETD };

	/* The kernel ignores the upper half of the request, so the filter must too. */
	for (size_t i = 0; i < sizeof injections / sizeof *injections; i++)
		refuse(filter, EPERM, SCMP_SYS(ioctl),
		       SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, injections[i]));
	/*
	 * Other families, such as vsock, ignore network namespaces. On i386 this also refuses all
	 * of socketcall(SYS_SOCKET), whose arguments are in memory.
	 */
	refuse(filter, EAFNOSUPPORT, SCMP_SYS(socket), SCMP_A0(SCMP_CMP_GT, AF_NETLINK, 0));
	for (unsigned family = AF_INET + 1; family < AF_NETLINK; family++)
		if (family != AF_INET6)
			refuse(filter, EAFNOSUPPORT, SCMP_SYS(socket),
			       SCMP_A0(SCMP_CMP_EQ, family, 0));
	refuse(filter, EAFNOSUPPORT, SCMP_SYS(socketpair), SCMP_A0(SCMP_CMP_NE, AF_UNIX, 0));
	if (nested)
		return;
	/* Every other kind of namespace needs a capability. */
	refuse(filter, EPERM, SCMP_SYS(clone),
	       SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER));
	refuse(filter, EPERM, SCMP_SYS(unshare),
	       SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER));
}

static void print(struct sock_filter step)
{
	printf("\t{ %#x, %u, %u, %#x },\n", step.code, step.jt, step.jf, step.k);
}

static void print_filter(const struct machine *machine, bool nested)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	FILE *compiled = tmpfile();
	int bound = NUMBER_MAX;

	check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)),
	      "other ABIs");
	check(seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2), "binary search");
	check(seccomp_arch_remove(filter, SCMP_ARCH_NATIVE), "remove the builder's ABI");
	for (size_t i = 0; i < machine->abi_count; i++)
		check(seccomp_arch_add(filter, machine->abis[i]), "add an ABI");
	for (size_t i = 0; i < machine->abi_count; i++) {
		int highest = refuse_unlisted(filter, machine->abis[i], nested);

		bound = highest < bound ? highest : bound;
	}
	refuse_arguments(filter, nested);
	check(compiled ? seccomp_export_bpf(filter, fileno(compiled)) : -errno, "export");
	rewind(compiled);

	printf("static const struct sock_filter filter_%s[] = {\n", nested ? "nested" : "default");
	print((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
					   offsetof(struct seccomp_data, nr)));
	print((struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, (uint32_t)bound, 0, 1));
	print((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SCMP_ACT_ERRNO(ENOSYS)));
	for (struct sock_filter step; fread(&step, sizeof step, 1, compiled) == 1;)
		print(step);
	puts("};");
	fclose(compiled);
	seccomp_release(filter);
}

int main(void)
{
	for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
		printf("#ifdef %s\n", machines[i].macro);
		print_filter(&machines[i], false);
		print_filter(&machines[i], true);
		puts("#endif");
	}
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
