# shellcheck shell=bash disable=SC2016
# up, exec, ls, stop and setup.

configure() {
	mkdir -p ~/.config/dev-sandbox
	printf '%s\n' "$@" >~/.config/dev-sandbox/config.ini
}

listed() { dev-sandbox ls --json | jq -r "$1"; }

test_up_outlives_its_terminal_and_exec_joins_it() {
	term_start
	term_type 'dev-sandbox up; echo status $?'
	term_await '^status 0'
	tmux kill-server
	dev-sandbox exec -c 'echo shared >/tmp/note; sleep 1001 &'
	await sleeping
	prints $'shared\n1' dev-sandbox exec -- sh -c 'cat /tmp/note; pgrep -c sleep'
	exits 7 '' dev-sandbox exec sh -c 'exit $(cat)' <<<7
	dev-sandbox stop
	prints 0 listed length
	fails '' sleeping
	refuses 'dev-sandbox up' dev-sandbox exec true
}

test_exec_is_confined_exactly_as_the_first_command() {
	cat >describe <<-'END'
		readlink /proc/self/ns/{user,mnt,pid,net,ipc}
		grep -E '^(Cap|NoNew|Seccomp)' /proc/self/status
		cat /proc/self/limits
		ls /proc/self/fd
	END
	dev-sandbox -c 'bash describe >first; sleep 1001' &
	await sleeping
	dev-sandbox exec -- bash describe >second 7<~
	diff first second
	TOKEN=made-up prints 'unset b enabled' dev-sandbox exec --env A=b -c 'echo ${TOKEN-unset} $A $DEV_SANDBOX'
	refuses 'cannot change a running sandbox' dev-sandbox exec --rw /home -- true
}

test_exec_has_a_terminal_of_its_own() {
	dev-sandbox up
	term_start
	term_type 'dev-sandbox exec'
	term_await '^[(]sandbox'
	term_type 'sleep 1001'
	await sleeping
	term_keys C-z
	term_await Stopped
}

test_launch_joins_an_up_only_if_the_plans_are_equal() {
	dev-sandbox up
	dev-sandbox up
	dev-sandbox exec touch /tmp/note
	prints note dev-sandbox -- ls /tmp
	prints 1 listed length
	prints '' dev-sandbox --net none -- ls /tmp
	prints '' dev-sandbox --ephemeral -- ls /tmp
	refuses 'other settings' dev-sandbox --net none up
}

test_ups_at_the_same_moment_start_one_sandbox() {
	for _ in {1..10}; do { dev-sandbox up || touch failed; } & done
	wait
	test ! -e failed
	prints 1 listed length
}

test_profile_chooses_among_several() {
	mkdir -p ~/.config/dev-sandbox/profiles
	touch ~/.config/dev-sandbox/profiles/other.ini
	dev-sandbox up
	dev-sandbox up other
	refuses --profile dev-sandbox exec true
	prints other dev-sandbox exec --profile other -- printenv DEV_SANDBOX_PROFILE
	prints 'b --env' dev-sandbox exec --profile other --setenv A b sh -c 'echo $A $0' --env
	dev-sandbox stop --profile other
	prints shell listed '.[].profile'
}

test_ls_shows_each_sandbox_with_what_it_uses() {
	local check='.[] | select(.project == $ENV.PWD) | .processes == 3 and .memory > 0 and .disk > 3000000'
	dev-sandbox up
	dev-sandbox exec -c 'head -c 3000000 /dev/urandom >~/big; sleep 1001 & sleep 1002 &'
	mkdir ../second
	dev-sandbox --project ../second up
	await "listed '$check' | grep true"
	await "dev-sandbox ls | grep -E '^~/second +shell +up +[0-9]+s +1 '"
	within / dev-sandbox stop --all
	prints 0 listed length
}

test_stop_is_gentle_first_and_then_firm() {
	cat >start <<-'END'
		(trap 'sleep 0.3; touch saved; exit' TERM; touch ready; sleep 1002 & wait) &
		(trap '' TERM; exec sleep 1001) &
	END
	dev-sandbox up
	dev-sandbox exec sh start
	await 'test -e ready && sleeping'
	says 'was killed' dev-sandbox stop
	test -e saved
	fails '' sleeping
}

# strace holds the launch back at each close, so that it is slow to let go of the state.
test_state_is_free_once_stop_returns() {
	dev-sandbox -- sleep 1001 &
	await sleeping
	strace -o /dev/null -e inject=close:delay_enter=50ms -p $! 2>~/attached &
	await grep attached ~/attached
	dev-sandbox destroy --force
}

test_stop_finds_a_project_that_is_gone() {
	mkdir ../second
	dev-sandbox --project ../second up
	mv ../second ../renamed
	dev-sandbox stop --project ../second
	prints 0 listed length
	refuses 'No such file' dev-sandbox stop --project ../never
}

test_stop_ends_more_sandboxes_than_the_usual_descriptors_allow() {
	for i in {1..12}; do dev-sandbox --hostname "n$i" --ephemeral --detach -- sleep 1001; done
	ulimit -Sn 24
	dev-sandbox stop
	prints 0 listed length
}

test_stop_does_not_depend_on_init() {
	dev-sandbox up
	dev-sandbox exec -c 'sleep 1001 & prlimit --pid 1 --nofile=0'
	await sleeping
	dev-sandbox stop
	fails '' sleeping
	prints 0 listed length
}

test_stop_ends_a_shell_at_its_prompt_at_once() {
	term_start
	term_type 'dev-sandbox; echo status $?'
	term_await '^[(]sandbox'
	dev-sandbox stop
	term_await 'status 129'
}

test_stop_ends_a_sandbox_that_is_suspended() {
	term_start
	term_type 'dev-sandbox -- sleep 1001'
	await sleeping
	term_keys C-z
	term_await Stopped
	dev-sandbox stop
	await '! pgrep dev-sandbox'
	term_type 'echo still $?'
	term_await '^still [0-9]'
}

test_killed_supervisor_leaves_nothing_to_join() {
	dev-sandbox up
	pkill -9 -ox up
	await '! pgrep -x up'
	prints 0 listed length
	dev-sandbox up
	prints joined dev-sandbox exec echo joined
}

test_terminated_supervisor_stops_gently() {
	dev-sandbox up
	dev-sandbox exec -c '(trap "touch saved; exit" TERM; sleep 1001 & wait) &'
	await sleeping
	pkill -ox up
	await '! pgrep -x up'
	test -e saved
}

test_control_socket_is_out_of_reach_inside() {
	mkdir -p ~/.local
	dev-sandbox up --rw ~/.local
	find ~/.local -type s -name socket | grep .
	prints '' dev-sandbox exec -c 'find ~ /run /tmp -type s -name socket 2>/dev/null; true'
}

test_setup_runs_inside_before_the_command_and_its_failure_stops_the_launch() {
	configure '[sandbox]' 'setup = echo noise; echo $DEV_SANDBOX >>/tmp/log' \
		'setup = test ! -e broken || { echo why; false; }'
	prints enabled eval 'dev-sandbox -- cat /tmp/log 2>&1'
	dev-sandbox up
	prints enabled dev-sandbox -- cat /tmp/log
	dev-sandbox stop
	touch broken
	refuses $'why\ndev-sandbox: /home/tester/.config/dev-sandbox/config.ini:3: setup failed' dev-sandbox -- touch ran
	refuses why dev-sandbox up
	refuses why dev-sandbox --detach -- touch ran
	prints broken ls
	prints 0 listed length
}

test_interrupting_the_setup_of_an_up_leaves_nothing_running() {
	configure '[sandbox]' 'setup = sleep 1001'
	term_start
	term_type 'dev-sandbox up'
	await sleeping
	term_keys C-c
	await '! pgrep -x "up|sleep"'
}
