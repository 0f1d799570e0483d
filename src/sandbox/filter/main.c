/*
 * Runs at build time, and prints the seccomp filters as C arrays.
 *
 * libseccomp cannot say "allow this call unless an argument is one of these". So each filter is
 * two: the refusals, and where those would allow, a jump to the allowlist. clone3 is on neither,
 * since its flags cannot be inspected; C libraries answer its ENOSYS by using clone.
 */
#include <errno.h>
#include <linux/filter.h>
#include <sched.h>
#include <seccomp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "sandbox/filter/calls.h"

struct machine {
	const char *macro;
	uint32_t abis[2];
};

static const struct machine machines[] = {
	{ "__x86_64__", { SCMP_ARCH_X86_64, SCMP_ARCH_X86 } },
	{ "__aarch64__", { SCMP_ARCH_AARCH64 } },
};

static void check(int result, const char *what)
{
	if (result < 0) {
		fprintf(stderr, "filter: %s: %s\n", what, strerror(-result));
		exit(EXIT_FAILURE);
	}
}

static scmp_filter_ctx begin(const struct machine *machine, uint32_t otherwise)
{
	scmp_filter_ctx filter = seccomp_init(otherwise);

	check(seccomp_arch_remove(filter, SCMP_ARCH_NATIVE), "remove the builder's ABI");
	for (size_t i = 0; i < 2 && machine->abis[i]; i++)
		check(seccomp_arch_add(filter, machine->abis[i]), "add an ABI");
	check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)),
	      "other ABIs");
	check(seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2), "binary search");
	return filter;
}

/* A call that this libseccomp does not know yet is left out, and so fails with ENOSYS. */
static void add_calls(scmp_filter_ctx filter, uint32_t action, const char *names)
{
	char name[64];

	for (int length; sscanf(names, "%63s%n", name, &length) == 1; names += length) {
		int number = seccomp_syscall_resolve_name(name);

		if (number != __NR_SCMP_ERROR)
			check(seccomp_rule_add(filter, action, number, 0), name);
	}
}

static void refuse(scmp_filter_ctx filter, unsigned code, int call, struct scmp_arg_cmp when)
{
	check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(code), call, 1, when), "refuse an argument");
}

static scmp_filter_ctx refusals(const struct machine *machine, bool nested)
{
	static const unsigned injections[] = { TIOCSTI, TIOCLINUX, TIOCSETD };
	scmp_filter_ctx filter = begin(machine, SCMP_ACT_ALLOW);

	add_calls(filter, SCMP_ACT_ERRNO(EPERM), calls_refused);
	/* The kernel ignores the upper half of the request, so the filter must too. */
	for (size_t i = 0; i < sizeof injections / sizeof *injections; i++)
		refuse(filter, EPERM, SCMP_SYS(ioctl),
		       SCMP_A1(SCMP_CMP_MASKED_EQ, UINT32_MAX, injections[i]));
	/* Other families, such as vsock, ignore network namespaces. On i386 this also refuses all
	 * of socketcall(SYS_SOCKET), whose arguments are in memory. */
	refuse(filter, EAFNOSUPPORT, SCMP_SYS(socket), SCMP_A0(SCMP_CMP_GT, AF_NETLINK, 0));
	for (unsigned family = AF_INET + 1; family < AF_NETLINK; family++)
		if (family != AF_INET6)
			refuse(filter, EAFNOSUPPORT, SCMP_SYS(socket),
			       SCMP_A0(SCMP_CMP_EQ, family, 0));
	refuse(filter, EAFNOSUPPORT, SCMP_SYS(socketpair), SCMP_A0(SCMP_CMP_NE, AF_UNIX, 0));
	if (nested)
		return filter;
	add_calls(filter, SCMP_ACT_ERRNO(EPERM), calls_nested);
	/* Every other kind of namespace needs a capability. */
	refuse(filter, EPERM, SCMP_SYS(clone),
	       SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER));
	refuse(filter, EPERM, SCMP_SYS(unshare),
	       SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER));
	return filter;
}

static scmp_filter_ctx allowlist(const struct machine *machine, bool nested)
{
	scmp_filter_ctx filter = begin(machine, SCMP_ACT_ERRNO(ENOSYS));

	add_calls(filter, SCMP_ACT_ALLOW, calls_allowed);
	if (nested)
		add_calls(filter, SCMP_ACT_ALLOW, calls_nested);
	return filter;
}

static void print(scmp_filter_ctx filter, bool continues)
{
	static struct sock_filter code[BPF_MAXINSNS];
	FILE *file = tmpfile();

	check(file ? seccomp_export_bpf(filter, fileno(file)) : -errno, "export");
	rewind(file);

	size_t count = fread(code, sizeof *code, BPF_MAXINSNS, file);

	for (size_t i = 0; i < count; i++) {
		struct sock_filter step = code[i];

		if (continues && step.code == (BPF_RET | BPF_K) && step.k == SCMP_ACT_ALLOW)
			step = (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA,
							    (uint32_t)(count - i - 1));
		printf("\t{ %#x, %u, %u, %#x },\n", step.code, step.jt, step.jf, step.k);
	}
	fclose(file);
	seccomp_release(filter);
}

int main(void)
{
	for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
		printf("#ifdef %s\n", machines[i].macro);
		for (int nested = 0; nested <= 1; nested++) {
			printf("static const struct sock_filter filter_%s[] = {\n",
			       nested ? "nested" : "default");
			print(refusals(&machines[i], nested), true);
			print(allowlist(&machines[i], nested), false);
			puts("};");
		}
		puts("#endif");
	}
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
