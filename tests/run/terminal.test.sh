# shellcheck shell=bash disable=SC2016
# The sandbox's terminal, as a user at a real one meets it.

start_shell() {
	term_start
	term_type dev-sandbox
	term_await '^[(]sandbox'
}

on_terminal() { "$STAGE/tests/bin/on-terminal" "$@"; }

test_is_the_sandboxs_own_and_follows_the_size() {
	start_shell
	term_type 'ls /dev/pts | xargs; stty size'
	term_await '^0 ptmx$'
	term_await '^40 100$'
	tmux resize-window -x 90 -y 30
	await "term_type 'stty size'; term_shows '^30 90$'"
}

test_prompt_shows_the_sandbox_and_the_branch_in_each_shell() {
	git init -q -b '$(touch${IFS}ran)%n'
	term_start
	for shell in bash zsh fish dash; do
		SHELL=$(command -v $shell) || continue
		term_type "SHELL=$SHELL dev-sandbox; clear; echo left-$shell"
		term_await '^[(]sandbox [$][(]touch[$][{]IFS[}]ran[)]%n[)] '
		term_type exit
		term_await "^left-$shell"
	done
	test ! -e ran
}

test_job_control_works_in_the_shell() {
	start_shell
	term_type 'sleep 1001'
	await sleeping
	term_keys C-z
	term_await Stopped
	term_type fg
	await sleeping S
	term_keys C-c
	await ! sleeping
	term_type 'echo $DEV_SANDBOX'
	term_await 'enabled$'
}

test_suspending_the_command_returns_to_the_hosts_shell() {
	term_start
	term_type 'dev-sandbox -- sleep 1001'
	await sleeping
	term_keys C-z
	term_await Stopped
	sleeping T
	term_type 'fg; echo status $?'
	await sleeping S
	pkill -f '^sleep 1001'
	term_await 'status 143'
}

test_raw_program_can_stop_itself_and_come_back() {
	cat >keys.py <<-'END'
		import os, signal, tty
		tty.setraw(0)
		print('ready', end='\r\n')
		while (key := os.read(0, 1)) != b'q':
		    os.kill(os.getpid(), signal.SIGSTOP) if key == b'\x1a' else print(key, end='\r\n')
	END
	term_start
	term_type 'stty -g >before; dev-sandbox -- python3 keys.py'
	term_await ^ready
	term_keys C-c
	term_await x03
	term_keys C-z
	term_await Stopped
	term_type 'fg; stty -g >after'
	await 'ps -o stat= -C python3 | grep S'
	term_keys k
	term_await "^b'k'"
	term_keys q
	await cmp before after
}

test_interrupt_ends_a_loop_in_a_script() {
	echo 'for i in 1 2; do dev-sandbox -c "$1; echo round-$i; touch up$i; exec sleep 1001"; done' >loop
	term_start
	for first in true 'stty -echo'; do
		term_type "bash loop '$first'"
		term_await ^round-1
		await sleeping
		term_keys C-c
		await '! pgrep -f "^bash loop"'
		test ! -e up2
		term_type clear
		await '! term_shows round'
	done
}

test_sandbox_cannot_interrupt_the_script_around_it() {
	echo "dev-sandbox -c 'stty -echo; kill -INT 0'; echo survived \$?" >script
	term_start
	term_type 'bash script'
	term_await '^survived 130'
}

test_typed_ahead_line_goes_to_the_hosts_shell() {
	term_start
	term_type "dev-sandbox -c 'touch up; until test -e go; do sleep 0.02; done'"
	await test -e up
	term_type 'echo ahead-${DEV_SANDBOX-host}'
	# This gives the relay time to take the line, were it so inclined.
	sleep 0.3
	touch go
	term_await '^ahead-host'
}

test_line_goes_to_a_command_that_reads_it_and_is_echoed_once() {
	term_start
	term_type "dev-sandbox -c 'touch up; read a; read -t 99 b; echo got \$a \$b; wc -c'"
	await test -e up
	term_type first
	term_type second
	term_await '^got first second'
	term_keys x C-d C-d
	term_await '^x1$'
	prints 1 eval 'term_screen | grep -c ^first'
}

test_long_paste_arrives_whole_and_is_not_echoed_twice() {
	seq -f 'pasted-%g' 3000 >text
	{ cat text && printf '\4'; } >pasted
	on_terminal pasted dev-sandbox -c 'echo; cat >got; stty -a >modes' >shown
	cmp text got
	prints '' eval 'grep -x "pasted-[0-9]*.$" shown | sort | uniq -d'
	grep ' echo ' modes
}

test_what_follows_the_end_of_a_paste_stays_outside() {
	{ seq 3000 && printf '\4' && seq -f 'outside-%g' 300 && printf '\4'; } >pasted
	on_terminal pasted bash -c 'dev-sandbox -c "echo; cat >inside"; cat >outside' >/dev/null
	seq 3000 | cmp - inside
	seq -f 'outside-%g' 300 | cmp - outside
}

test_command_that_reads_a_few_lines_leaves_the_rest_of_a_paste() {
	{ seq 1000 && printf '\4'; } >pasted
	on_terminal pasted bash -c 'dev-sandbox -c "echo; read; read; read"; cat >outside' >/dev/null
	seq 4 1000 | cmp - outside
}

test_pager_after_the_sandbox_keeps_the_keyboard() {
	term_start
	term_type "dev-sandbox -c 'seq 500; sleep 1001' | less"
	term_await '^39$'
	term_keys Space
	term_await '^78$'
}

test_program_reads_keys_while_its_output_is_piped() {
	printf '%s\n' 'import os, tty' 'tty.setraw(0)' 'open("up", "w")' 'print("key", os.read(0, 1))' >key.py
	term_start
	term_type 'dev-sandbox -- python3 key.py | cat'
	await test -e up
	term_keys k
	term_await "key b'k'"
}

test_background_sandbox_reads_nothing_that_is_typed() {
	term_start
	term_type "dev-sandbox -c 'touch up; head -1 >read' &"
	await test -e up
	term_type 'echo for-$((1 + 1))'
	term_await '^for-2'
	test ! -s read
	term_type 'fg; echo ended-$?'
	await 'ps -o stat= -C dev-sandbox | grep +'
	term_type mine
	term_await ended-0
	grep -x mine read
}

test_output_arrives_byte_for_byte() {
	cat >show <<-'END'
		seq 20000
		yes '' | head -n 50000
		printf '\033]2;title\007wide: \344\270\226\r\n'
	END
	on_terminal /dev/null sh show >~/outside
	on_terminal /dev/null dev-sandbox -- sh show >~/inside
	cmp ~/outside ~/inside
}

test_closing_it_ends_the_sandbox() {
	start_shell
	term_type 'sleep 1001'
	await sleeping
	tmux kill-server
	await '! pgrep -f "^(sleep 1001|dev-sandbox)"'
}
