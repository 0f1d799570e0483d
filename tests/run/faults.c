/* Crowds, kills and broken surroundings: nothing is lost, nothing is left, the next launch works.
 */
#include "support/world.h"

/* Processes, mounts and the state's files. */
#define CENSUS                                                                                     \
	"census() { ps -eo comm | grep -cE 'dev-sandbox|gateway|true' || :; wc -l </proc/self/mountinfo; find ~/.local | wc -l; }\n"

Test(faults, hundred_sandboxes_start_at_once_in_one_project)
{
	assert_prints(
		"git init -q; mkfifo gate; exec 3<>gate\n"
		"for i in $(seq 100); do dev-sandbox -c \"touch ~/$i up-$i; read -rn1 <gate\" || touch failed & done\n"
		"await 'test -e failed || [ $(ls up-* | wc -l) = 100 ]'; printf %100s >&3; wait\n"
		"test ! -e failed; dev-sandbox -c 'ls ~ | grep -c ^[0-9]'",
		"100");
}

/* tests/bench/soak.sh does the same with 10,000. */
Test(faults, launches_leave_nothing_behind)
{
	assert_runs(CENSUS
		    "git init -q; dev-sandbox -- true; dev-sandbox -- true; census >~/before\n"
		    "for i in $(seq 200); do dev-sandbox -- true; done; census | diff ~/before -");
}

Test(faults, sessions_leave_nothing_behind)
{
	assert_runs(
		"dev-sandbox up; count() { ls /proc/$(pgrep -ox up)/fd | wc -l; }; dev-sandbox exec true; before=$(count)\n"
		"for i in $(seq 100); do echo | dev-sandbox exec cat; done; [ $(count) -le $before ]\n"
		"await \"dev-sandbox ls --json | jq -e '.[0].processes == 1'\"");
}

/* strace sends the SIGKILL as a process makes a given call, so each stage is hit exactly. */
Test(faults, kill_at_any_stage_leaves_nothing_running_and_nothing_unconfined)
{
	put(".env", "secret");
	assert_runs(
		"git init -q; dev-sandbox -c 'echo kept >~/note'\n"
		"for stage in flock clone bind listen signalfd4 sendmsg recvmsg unshare fsmount move_mount:when=5 pivot_root "
		"seccomp capset setsid setpgid setns wait4 unlinkat; do\n"
		"  strace -fo /dev/null -e inject=${stage/:/:signal=KILL:}$([[ $stage = *:* ]] || echo :signal=KILL) "
		"dev-sandbox --hide .env -c 'sleep 0.05; cat .env ~/.local/state/*/*/*/project' >>~/seen 2>/dev/null && exit 1\n"
		"  await '! pgrep \"dev-sandbox|gateway|sleep\"'\n"
		"  [ \"$(dev-sandbox -- cat ~/note)\" = kept ]\n"
		"done; test ! -s ~/seen");
	assert_prints("dev-sandbox ls --json; ls -A", "[]\n.env\n.git");
}

Test(faults, protection_that_cannot_be_set_up_stops_the_launch)
{
	assert_runs(
		"for call in clone unshare fsopen mount_setattr move_mount pivot_root umount2 seccomp capset; do\n"
		"  strace -fo /dev/null -e inject=$call:error=EPERM dev-sandbox -- touch ran 2>~/errors || status=$?\n"
		"  [ $status = 125 ] && grep -q 'cannot' ~/errors && test ! -e ran || { echo $call >&2; exit 1; }; status=0\n"
		"done");
}

Test(faults, full_disk_is_reported_and_the_next_launch_works)
{
	sh_admin("mkdir -p ~/.local/state; mount -t tmpfs -o size=1m none ~/.local/state");
	assert_runs("dev-sandbox -c 'echo kept >~/note'; ! cat /dev/zero >~/.local/state/filler");
	assert_exits("mkdir ../second; dev-sandbox --project ../second -- true", 125,
		     "No space left");
	assert_prints("dev-sandbox destroy --list 2>&1 | wc -l", "1");
	assert_prints(
		"rm ~/.local/state/filler; dev-sandbox --project ../second -- true; dev-sandbox -- cat ~/note",
		"kept");
}

Test(faults, sandbox_that_filled_the_disk_can_be_listed_joined_and_stopped)
{
	sh_admin("mkdir -p ~/.local/state; mount -t tmpfs -o size=1m none ~/.local/state");
	assert_prints(
		"git init -q; dev-sandbox up\n"
		"dev-sandbox exec -c 'echo kept >~/note; ! cat /dev/zero >~/filler'\n"
		"dev-sandbox ls --json | jq length; dev-sandbox exec echo joined; dev-sandbox stop\n"
		"dev-sandbox ls --json; rm ~/.local/state/*/projects/*/homes/shell/filler\n"
		"dev-sandbox -- cat ~/note",
		"1\njoined\n[]\nkept");
}

Test(faults, modes_that_a_sandbox_set_in_its_home_do_not_hinder_the_next)
{
	assert_prints(
		"mkdir -p ~/a/b/c/d; cd ~/a/b/c/d; dev-sandbox -c 'echo kept >~/note; chmod 0 ~/a/b ~/a ~'\n"
		"dev-sandbox -- cat ~/note",
		"kept");
	assert_prints(
		"mkdir /home/outside; cd /home/outside; dev-sandbox -c 'echo kept >~/note; chmod 0 ~'\n"
		"dev-sandbox -- cat ~/note",
		"kept");
}

Test(faults, state_that_cannot_be_written_is_reported)
{
	assert_exits("mkdir -m 500 ~/closed; XDG_STATE_HOME=~/closed dev-sandbox -- touch ran", 125,
		     "XDG_STATE_HOME moves it");
	assert_prints(
		"XDG_STATE_HOME=~/new/deep XDG_RUNTIME_DIR=/missing dev-sandbox -- echo ran; ls",
		"ran");
}

Test(faults, read_only_state_is_reported_by_each_command_and_kept)
{
	assert_runs("dev-sandbox -c 'echo kept >~/note'; dev-sandbox backup ~/b");
	sh_admin("mount --bind -o ro ~/.local ~/.local");
	for (const char **words =
		     (const char *[]){ "-- touch ran", "up", "--detach -- touch ran", "restore ~/b",
				       "destroy --force", "backup", NULL };
	     *words; words++)
		assert_exits(text_format("dev-sandbox %s", *words), 125, "Read-only file system");
	assert_prints("ls; dev-sandbox ls --json; dev-sandbox backup ~/c >&2", "[]");
	sh_admin("umount ~/.local");
	assert_prints("dev-sandbox -- cat ~/note", "kept");
}

Test(faults, kill_of_a_background_launch_at_any_stage_does_not_hinder_the_next)
{
	assert_runs(
		"for form in up '--detach -- sleep 1001'; do\n"
		"  for call in flock bind listen clone setsid pivot_root sendmsg; do\n"
		"    strace -fo /dev/null -e inject=$call:signal=KILL dev-sandbox $form || :\n"
		"    await '! pgrep -x \"up|dev-sandbox|sleep\"'; [ \"$(dev-sandbox ls --json)\" = [] ]\n"
		"    dev-sandbox $form; dev-sandbox exec true; dev-sandbox stop\n"
		"  done\n"
		"done");
}

Test(faults, state_of_a_newer_release_is_refused_and_left_alone)
{
	assert_runs(
		"dev-sandbox -- touch ~/note; sed -i '1s/1$/99/' ~/.local/state/dev-sandbox/projects/*/project");
	assert_exits("dev-sandbox -- true", 125, "from a newer dev-sandbox");
	assert_runs("ls ~/.local/state/dev-sandbox/projects/*/homes/shell/note");
}

Test(faults, input_past_a_limit_is_refused_at_once_in_little_memory)
{
	need("ulimit -v 100000; dev-sandbox --version", "a build without sanitizers");
	assert_exits(
		"truncate -s 1T .sandbox.env; ulimit -v 100000; timeout 20 dev-sandbox -- true",
		125, "larger than 1048576 bytes");
	assert_exits(
		"rm .sandbox.env; { echo [mounts]; seq -f 'dir = /%g' 30000; } >~/many.ini; ulimit -v 100000\n"
		"timeout 20 dev-sandbox --profile ~/many.ini -- true",
		125, "more than 20000 paths");
}
