/* The gateway as a process. */
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/process.h"
#include "internet.h"
#include "net/confine.h"

Test(net_gateway, it_starts_at_the_first_packet_and_ends_with_the_sandbox)
{
	usual_internet();
	net_prints(
		"enter; gateways | wc -l; tell 'get site.test'; for pid in $(gateways); do "
		"await \"grep 'Seccomp:.2' /proc/$pid/status\"; grep CapEff /proc/$pid/status; done | uniq -c | xargs; "
		"leave; gateways | wc -l",
		"0\nhello from site.test\n3 CapEff: 0000000000000000\n0");
}

Test(net_gateway, its_children_hold_nothing_but_their_socket_to_it)
{
	usual_internet();
	net_prints(
		"enter; tell 'get site.test'; for pid in $(gateways | tail -2); do "
		"readlink /proc/$pid/fd/* | grep -v ^/dev/null | cut -d: -f1 | xargs; done; leave",
		"hello from site.test\nsocket\nsocket");
}

Test(net_gateway, it_does_not_outlive_a_killed_launcher)
{
	usual_internet();
	net_runs("enter; tell 'get site.test; listen 127.0.0.1:3000'; await get localhost:3000; "
		 "kill -KILL $(ps -o ppid= -p $(gateways | head -1)); await '! pgrep -x gateway'");
}

Test(net_gateway, if_it_dies_the_sandbox_is_offline)
{
	usual_internet();
	net_prints(
		"enter --host-port 5432; try='probe connect 203.0.113.10:80 10.1.0.5:80 localhost:5432'; "
		"tell \"$try\"; kill -KILL $(gateways | head -1); await grep offline /home/said; "
		"tell \"$try\"; leave",
		"open ECONNREFUSED open\nENETUNREACH ENETUNREACH ECONNREFUSED");
}

Test(net_gateway, started_by_root_it_keeps_the_same_promise)
{
	usual_internet();
	assert_root_prints(
		"cp " TEST_PROJECT "/{lib.sh,probe.py} .; . ./lib.sh; "
		"inside --host-port 5432 'probe connect site.test:80 localhost:5432 10.1.0.5:80'",
		"open open ECONNREFUSED");
}

Test(net_gateway, connections_are_bounded_and_come_back)
{
	usual_internet();
	net_prints("ulimit -n 512; enter; tell 'probe hold 203.0.113.10:7 400'; "
		   "await \"tell 'probe connect 203.0.113.10:7' | grep open\"; "
		   "tell 'probe udp $(yes 203.0.113.10:7 | head -600) | xargs -n1 | uniq'; leave; "
		   "dev-sandbox log --json | jq -r '.[].reason // empty'",
		   "160 ECONNREFUSED\ndone\nechoed\ntoo-many");
}

/* The errno with which `attempt` fails in a process that `confine` has confined, or 0. */
static int failure_under(int (*confine)(struct error *), int (*attempt)(void))
{
	struct error err;
	pid_t pid = fork();

	if (pid == 0)
		_exit(confine(&err) < 0 ? 255 : attempt() < 0 ? errno : 0);
	return process_wait(pid);
}

static int read_hosts(void)
{
	return open("/etc/hosts", O_RDONLY);
}

static int read_elsewhere(void)
{
	return open("/proc/self/status", O_RDONLY);
}

static int write_null(void)
{
	return open("/dev/null", O_WRONLY);
}

static int internet_socket(void)
{
	return socket(AF_INET, SOCK_STREAM, 0);
}

static int local_socket(void)
{
	return socket(AF_UNIX, SOCK_STREAM, 0);
}

static int run_program(void)
{
	return execl("/bin/sh", "sh", "-c", "true", NULL);
}

Test(net_gateway, it_gives_up_files_programs_and_local_sockets)
{
	cr_expect_eq(failure_under(confine_gateway, internet_socket), 0);
	cr_expect_eq(failure_under(confine_gateway, local_socket), ENOSYS);
	cr_expect_eq(failure_under(confine_gateway, read_hosts), ENOSYS);
	cr_expect_eq(failure_under(confine_gateway, run_program), ENOSYS);
	cr_expect_eq(failure_under(confine_inside, internet_socket), 0);
	cr_expect_eq(failure_under(confine_inside, read_hosts), ENOSYS);
}

Test(net_gateway, its_resolver_reads_only_what_look_ups_need)
{
	cr_assert_eq(failure_under(confine_resolver, read_hosts), 0);
	cr_assert_eq(failure_under(confine_resolver, write_null), ENOSYS);
	cr_assert_eq(failure_under(confine_resolver, run_program), ENOSYS);
	if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) < 0)
		cr_skip_test("needs Landlock");
	cr_assert_eq(failure_under(confine_resolver, read_elsewhere), EACCES);
}
