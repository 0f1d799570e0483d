/* The limits that take a cgroup. They rearrange the machine's own, so they run in `make test-vm`.
 */
#include <unistd.h>

#include "support/world.h"

static void need_scratch_machine(void)
{
	if (access("/guest", X_OK) < 0 || access("/sys/fs/cgroup/cgroup.controllers", F_OK) < 0)
		cr_skip_test("needs the machine of 'make test-vm'");
}

TestSuite(cgroup, .init = need_scratch_machine);

/* Delegates a new cgroup, $tree, to the tester, and moves this script into `leaf` of it. */
#define DELEGATE(leaf)                                                                             \
	"echo +memory +pids >/sys/fs/cgroup/cgroup.subtree_control\n"                              \
	"export tree=$(mktemp -d /sys/fs/cgroup/test-XXXXXX); mkdir -p $tree/" leaf "\n"           \
	"chown -R tester $tree; cp $STAGE/tests/limits/lib.sh .\n"                                 \
	"enter() { echo 0 >$tree/" leaf "/cgroup.procs; }\n"                                       \
	"as_tester() (enter; cd " TEST_PROJECT "; HOME=" TEST_HOME " exec setpriv "                \
	"--reuid $(id -u tester) --regid $(id -g tester) --clear-groups \"$@\")\n"

#define IN_SHELL DELEGATE("shell")
#define ALONE DELEGATE(".")
#define TAKE_LITTLE "dd if=/dev/zero of=/dev/null status=none count=1 bs=20M"
#define TAKE_MUCH TAKE_LITTLE " bs=100M"
#define LEFT "(cd $tree; find . -mindepth 1 -type d)"

Test(cgroup, memory_is_bounded_beside_the_users_shell)
{
	assert_root_prints(
		IN_SHELL
		"as_tester dev-sandbox --memory 64M -- " TAKE_LITTLE "\n"
		"as_tester dev-sandbox --memory 64M -- " TAKE_MUCH " 2>&1 || echo $?\n"
		"as_tester dev-sandbox --memory 64M -- cat /proc/self/cgroup\n"
		"as_tester dev-sandbox --memory 64M -- df -m --output=size /tmp | tail -1 | xargs\n" LEFT,
		"dev-sandbox: --memory: the sandbox ran out of its 64M of memory, and 1 of its "
		"processes were killed\n137\n0::/\n32\n./shell");
}

Test(cgroup, one_delegated_to_the_launcher_alone_is_left_as_it_was)
{
	assert_root_prints(ALONE "as_tester dev-sandbox --memory 64M -- " TAKE_MUCH " || echo $?\n"
				 "as_tester dev-sandbox --memory 64M -- echo again\n" LEFT,
			   "137\nagain");
}

Test(cgroup, a_nested_mount_does_not_reach_the_limit)
{
	assert_root_prints(
		IN_SHELL
		"as_tester dev-sandbox --memory 64M --with nested -- "
		"unshare -rmC sh -ec 'mount -t cgroup2 none /tmp; echo max >/tmp/memory.max; "
		"mkdir /tmp/more || echo refused; exec " TAKE_MUCH "' || echo $?",
		"refused\n137");
}

Test(cgroup, root_is_bounded_too)
{
	assert_root_prints(
		IN_SHELL
		"enter; dev-sandbox --memory 64M -- " TAKE_MUCH " || echo $?\n"
		"n=$(dev-sandbox --pids 20 -c '. ./lib.sh; count_forks'); ((n >= 12 && n < 20))",
		"137");
}

Test(cgroup, what_a_killed_launcher_left_is_swept)
{
	assert_root_prints(
		IN_SHELL
		"enter; dev-sandbox --pids 50 -c 'touch up; sleep 999' &\n"
		"until [ -e up ]; do sleep 1; done\n"
		"dev-sandbox --pids 51 -- true; ls -d $tree/dev-sandbox-* | wc -l\n"
		"pkill -9 -P $!; await 'grep \"populated 0\" $tree/dev-sandbox-*/cgroup.events'\n"
		"dev-sandbox --pids 50 -- true; " LEFT,
		"1\n./shell");
}

Test(cgroup, without_delegation_memory_is_refused_and_pids_works)
{
	assert_exits("dev-sandbox --memory 64M -- true", 125, "delegated to tester");
	assert_runs("dev-sandbox --pids 20 -- true");
}
