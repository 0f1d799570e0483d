/* The limits that need no cgroup. cgroup.c has the others. */
#include "support/world.h"

/* Prints "limited" or "free", for a sandbox with these options and this before its command. */
#define FORKS(options, wrapper)                                                                    \
	"cp $STAGE/tests/limits/lib.sh .; count=$(dev-sandbox " options " -- " wrapper             \
	" bash -c '. ./lib.sh; count_forks'); "                                                    \
	"if ((count == 60)); then echo free; elif ((count >= 12 && count < 20)); then echo limited; fi"

Test(limits, pids_bounds_the_sandbox_and_not_the_users_other_processes)
{
	assert_prints("for i in {1..30}; do sleep 100 & done; " FORKS("--pids 20", ""), "limited");
	assert_prints(FORKS("", ""), "free");
}

Test(limits, pids_holds_in_nested_namespaces)
{
	assert_prints(FORKS("--pids 20 --with nested", "unshare -rpf"), "limited");
	assert_prints(FORKS("--with nested", "unshare -rpf"), "free");
}

Test(limits, pids_holds_for_root_or_is_refused)
{
	struct outcome outcome = sh_root(FORKS("--pids 20", ""));

	if (outcome.status != 0) {
		assert_root_fails("dev-sandbox --pids 20 -- true", "run as another user");
		return;
	}
	cr_assert_str_eq(outcome.out, "limited");
	assert_root_prints(FORKS("--pids 20 --with nested", "unshare -Upf"), "limited");
	assert_root_prints(FORKS("", ""), "free");
	assert_root_fails("dev-sandbox --pids 20 -- test -w /proc/sys/kernel/pid_max", "");
}

Test(limits, processes_have_a_cap_by_default_that_the_sandbox_cannot_raise)
{
	need("(($(ulimit -Hu) > 9000))", "a higher limit on processes");
	assert_prints("dev-sandbox -c 'ulimit -Hu'; dev-sandbox --pids 9000 -c 'ulimit -Hu'",
		      "8192\n9000");
	assert_fails("dev-sandbox -c 'ulimit -u 8193'", "not permitted");
	assert_prints("ulimit -u 5000; dev-sandbox -c 'ulimit -Hu'", "5000");
}

Test(limits, tmp_and_an_ephemeral_home_share_one_cap)
{
	assert_runs("size=$(dev-sandbox -- df -k --output=size /tmp | tail -1); "
		    "((size <= $(awk '/^MemTotal/ { print $2 }' /proc/meminfo) / 2 + 64))");
	put("~/.config/dev-sandbox/config.ini", "[limits]\ntmp = 4M\n");
	assert_runs("dev-sandbox -c 'head -c 3M /dev/zero | tee /tmp/a >~/b'");
	assert_fails("dev-sandbox --ephemeral -c 'head -c 3M /dev/zero | tee /tmp/a >~/b'",
		     "No space left");
	assert_fails(
		"dev-sandbox --with nested -- unshare -rm sh -c 'mount -o remount,size=8M /tmp; "
		"head -c 5M /dev/zero >/tmp/a'",
		"No space left");
}

Test(limits, memory_that_cannot_be_limited_stops_the_launch)
{
	sh_admin("mount -t tmpfs none /sys/fs/cgroup");
	assert_exits("dev-sandbox --memory 1G -- touch ran", 125,
		     "--memory: cannot limit memory: /sys/fs/cgroup is not a cgroup v2");
	assert_exits("echo memory >/sys/fs/cgroup/cgroup.controllers; "
		     "dev-sandbox --memory 1G -- touch ran",
		     125, "no cgroup with that controller is delegated");
	assert_prints("ls", "");
}

Test(limits, one_that_nothing_could_run_under_is_refused)
{
	assert_exits("dev-sandbox --memory 512 -- true", 125, "such as 4G");
	assert_exits("dev-sandbox --pids 1 -- true", 125, "allow more");
	assert_runs("dev-sandbox --pids 4 -- true");
}
