/* up, exec, --detach, attach, ls, stop and setup. */
#include "support/world.h"

Test(lasting, up_outlives_its_terminal_and_exec_joins_it)
{
	assert_runs(
		"term_start; term_type 'dev-sandbox up; echo status $?'; term_await '^status 0'; tmux kill-server");
	assert_runs("dev-sandbox exec -c 'echo shared >/tmp/note; sleep 1001 &'; await sleeping");
	assert_prints("dev-sandbox exec -- sh -c 'cat /tmp/note; pgrep -c sleep'", "shared\n1");
	assert_exits("echo 7 | dev-sandbox exec sh -c 'exit $(cat)'", 7, "");
	assert_prints("dev-sandbox stop; dev-sandbox ls --json; ! sleeping", "[]");
	assert_exits("dev-sandbox exec true", 125, "dev-sandbox up");
}

Test(lasting, exec_is_confined_exactly_as_the_first_command)
{
	put("describe", "readlink /proc/self/ns/{user,mnt,pid,net,ipc}\n"
			"grep -E '^(Cap|NoNew|Seccomp)' /proc/self/status\n"
			"cat /proc/self/limits; ls /proc/self/fd\n");
	assert_runs("dev-sandbox -c 'bash describe >first; sleep 1001' & await sleeping");
	assert_runs("dev-sandbox exec -- bash describe >second 7<~; diff first second");
	assert_prints(
		"TOKEN=made-up dev-sandbox exec --env A=b -c 'echo ${TOKEN-unset} $A $DEV_SANDBOX'",
		"unset b enabled");
	assert_exits("dev-sandbox exec --rw /home -- true", 125, "cannot change a running sandbox");
}

Test(lasting, exec_has_a_terminal_of_its_own)
{
	assert_runs(
		"dev-sandbox up; term_start; term_type 'dev-sandbox exec'; term_await '^[(]sandbox'\n"
		"term_type 'sleep 1001'; await sleeping; term_keys C-z; term_await Stopped");
}

Test(lasting, launch_joins_an_up_only_if_the_plans_are_equal)
{
	assert_runs("dev-sandbox up; dev-sandbox up; dev-sandbox exec touch /tmp/note");
	assert_prints("dev-sandbox -- ls /tmp; dev-sandbox ls --json | jq length", "note\n1");
	assert_prints("dev-sandbox --net none -- ls /tmp; dev-sandbox --ephemeral -- ls /tmp", "");
	assert_exits("dev-sandbox --net none up", 125, "other settings");
}

Test(lasting, ups_at_the_same_moment_start_one_sandbox)
{
	assert_prints("for i in {1..10}; do dev-sandbox up || touch failed & done; wait; ls\n"
		      "dev-sandbox ls --json | jq length",
		      "1");
}

Test(lasting, profile_chooses_among_several)
{
	put("~/.config/dev-sandbox/profiles/other.ini", "");
	assert_exits("dev-sandbox up; dev-sandbox up other; dev-sandbox exec true", 125,
		     "--profile");
	assert_prints("dev-sandbox exec --profile other -- printenv DEV_SANDBOX_PROFILE", "other");
	assert_prints("dev-sandbox exec --profile other --setenv A b sh -c 'echo $A $0' --env",
		      "b --env");
	assert_prints(
		"dev-sandbox stop --profile other; dev-sandbox ls --json | jq -r '.[].profile'",
		"shell");
}

Test(lasting, ls_shows_each_sandbox_with_what_it_uses)
{
	assert_runs(
		"dev-sandbox up; dev-sandbox exec -c 'head -c 3000000 /dev/urandom >~/big; sleep 1001 & sleep 1002 &'\n"
		"mkdir ../second; dev-sandbox --project ../second up");
	put("~/check.jq", ".[] | select(.project == \"" TEST_PROJECT
			  "\") | .processes == 3 and .memory > 0 and .disk > 3000000");
	assert_runs("await 'dev-sandbox ls --json | jq -ef ~/check.jq'");
	assert_runs("await \"dev-sandbox ls | grep -E '^~/second +shell +up +[0-9]+s +1 '\"");
	assert_prints("cd /; dev-sandbox stop --all; dev-sandbox ls --json", "[]");
}

Test(lasting, stop_is_gentle_first_and_then_firm)
{
	put("start", "(trap 'sleep 0.3; touch saved; exit' TERM; touch a; sleep 1002 & wait) &\n"
		     "(trap '' TERM; exec sleep 1001) &\n");
	assert_runs("dev-sandbox up; dev-sandbox exec sh start; await test -e a; await sleeping");
	assert_runs("dev-sandbox stop; test -e saved; ! sleeping");
}

/* strace holds the supervisor back at each lock, so that it is slow to let go of the state. */
Test(lasting, state_is_free_once_stop_returns)
{
	assert_runs(
		"strace -o /dev/null -e inject=flock:delay_enter=200ms dev-sandbox -- sleep 1001 &\n"
		"await sleeping; dev-sandbox destroy --force");
}

Test(lasting, stop_ends_more_sandboxes_than_the_usual_descriptors_allow)
{
	assert_prints("for i in {1..12}; do dev-sandbox --detach -- sleep 1001; done\n"
		      "ulimit -Sn 24; dev-sandbox stop; dev-sandbox ls --json",
		      "[]");
}

Test(lasting, stop_does_not_depend_on_init)
{
	assert_runs(
		"dev-sandbox up; dev-sandbox exec -c 'sleep 1001 & prlimit --pid 1 --nofile=0'\n"
		"await sleeping; dev-sandbox stop; await ! sleeping");
	assert_prints("dev-sandbox ls --json", "[]");
}

Test(lasting, stop_ends_a_shell_at_its_prompt_at_once)
{
	assert_runs(
		"term_start; term_type 'dev-sandbox; echo status $?'; term_await '^[(]sandbox'\n"
		"dev-sandbox stop; term_await 'status 129'");
}

Test(lasting, stop_ends_a_sandbox_that_is_suspended)
{
	assert_runs(
		"term_start; term_type 'dev-sandbox -- sleep 1001'; await sleeping\n"
		"term_keys C-z; term_await Stopped; dev-sandbox stop\n"
		"await '! pgrep dev-sandbox'; term_type 'echo still $?'; term_await '^still [0-9]'");
}

Test(lasting, killed_supervisor_leaves_nothing_to_join)
{
	assert_runs("dev-sandbox up; pkill -9 -ox up; await '! pgrep -x up'");
	assert_prints("dev-sandbox ls --json; dev-sandbox up; dev-sandbox exec echo joined",
		      "[]\njoined");
}

Test(lasting, terminated_supervisor_stops_gently)
{
	assert_runs(
		"dev-sandbox up; dev-sandbox exec -c '(trap \"touch saved; exit\" TERM; sleep 1001 & wait) &'\n"
		"await sleeping; pkill -ox up; await '! pgrep -x up'; test -e saved");
}

Test(lasting, control_socket_is_out_of_reach_inside)
{
	assert_runs(
		"mkdir -p ~/.local; dev-sandbox up --rw ~/.local; find ~/.local -type s -name socket | grep .");
	assert_prints("dev-sandbox exec -c 'find ~ /run /tmp -type s -name socket 2>/dev/null; true'",
		      "");
}

Test(lasting, setup_runs_inside_before_the_command_and_its_failure_stops_the_launch)
{
	put("~/.config/dev-sandbox/config.ini",
	    "[sandbox]\n"
	    "setup = echo noise; echo $DEV_SANDBOX >>/tmp/log\n"
	    "setup = test ! -e broken || { echo why; false; }\n");
	assert_prints(
		"dev-sandbox -- cat /tmp/log 2>&1; dev-sandbox up; dev-sandbox -- cat /tmp/log; dev-sandbox stop",
		"enabled\nenabled");
	assert_exits("touch broken; dev-sandbox -- touch ran", 125,
		     "why\ndev-sandbox: " TEST_HOME
		     "/.config/dev-sandbox/config.ini:3: setup failed");
	assert_exits("dev-sandbox up", 125, "why");
	assert_exits("dev-sandbox --detach -- touch ran", 125, "why");
	assert_prints("ls; dev-sandbox ls --json", "broken\n[]");
}

Test(lasting, detached_command_is_shown_again_at_each_attach)
{
	assert_runs(
		"dev-sandbox --detach -c 'echo greeting; while read -r word; do echo heard-$word; stty size; done; exit 3'");
	assert_runs("term_start; term_type 'dev-sandbox attach'; term_await ^greeting\n"
		    "term_type one; term_await ^heard-one; tmux kill-server; await '! pgrep tmux'");
	assert_runs("term_start; term_type 'dev-sandbox attach'; term_await ^heard-one\n"
		    "term_type two; term_await '^40 100'; term_keys 'C-\\'; term_await detached");
	assert_runs(
		"term_type 'clear; dev-sandbox attach; echo status $?'; await '! term_shows detached'\n"
		"term_await ^heard-two; term_keys C-d; term_await 'status 3'");
	assert_prints("dev-sandbox ls --json", "[]");
}

Test(lasting, attach_makes_a_full_screen_program_redraw)
{
	assert_runs(
		"seq 500 >lines; dev-sandbox --detach -- less lines; term_start\n"
		"term_type 'dev-sandbox attach'; term_await '^39$'; term_keys 'C-\\'; term_await '^host.*attach'");
}

Test(lasting, output_of_detached_commands_that_ended_is_not_lost)
{
	assert_runs(
		"git init -q; dev-sandbox --detach -- echo first; await '! pgrep dev-sandbox'\n"
		"dev-sandbox --detach -c 'until test -e go; do sleep 0.02; done; echo second | tee .mcp.json; exit 3'\n"
		"touch go; await '! pgrep dev-sandbox'");
	assert_exits("dev-sandbox attach >shown", 3, "has ended, with status 3");
	assert_prints("grep -o -e first -e second -e 'dev-sandbox review' shown | sort -u",
		      "dev-sandbox review\nfirst\nsecond");
	assert_exits("dev-sandbox attach", 125, "--detach");
}

Test(lasting, attach_right_after_stop_shows_the_last_output)
{
	assert_runs("dev-sandbox --detach -c 'echo result; sleep 1001'; await sleeping\n"
		    "dev-sandbox stop; dev-sandbox attach </dev/null | grep result");
}

Test(lasting, attach_reaches_each_of_several)
{
	assert_runs("dev-sandbox up; for name in one two; do\n"
		    "dev-sandbox --detach -c \"read word; echo $name-\\$word\"; done");
	assert_exits("dev-sandbox attach 2>listed || { cat listed >&2; exit 125; }", 125,
		     "attach PID");
	assert_prints(
		"echo a | dev-sandbox attach $(awk '/echo one/ { print $2 }' listed) | grep -o one-a\n"
		"await '[ $(pgrep -c dev-sandbox) = 2 ]'; echo b | dev-sandbox attach | grep -o two-b",
		"one-a\ntwo-b");
}

Test(lasting, only_so_many_last_outputs_are_kept)
{
	assert_prints(
		"for i in {1..25}; do dev-sandbox --detach -- true; await '! pgrep dev-sandbox'; done\n"
		"ls ~/.local/state/dev-sandbox/projects/*/detached | wc -l",
		"20");
}
