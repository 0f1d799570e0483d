# shellcheck shell=bash disable=SC2016,SC2002
# Standard streams, exit status, signals, and the end of a sandbox.

test_pipes_and_files_are_byte_exact() {
	head -c 20000000 /dev/urandom >~/data
	cat ~/data | dev-sandbox -- cat | cmp - ~/data
	dd if=~/data bs=777 status=none | dev-sandbox -- dd bs=5000 status=none | cmp - ~/data
	dev-sandbox -- cat <~/data >~/copy
	cmp ~/data ~/copy
}

test_output_and_errors_stay_apart_or_in_order() {
	prints out eval 'dev-sandbox -c "echo out; echo error >&2" 2>~/errors'
	prints error cat ~/errors
	dev-sandbox -c 'for i in $(seq 1 2 999); do echo $i; echo $((i + 1)) >/dev/stderr; done' 2>&1 |
		cmp - <(seq 1000)
}

one_line_then_the_rest() {
	dev-sandbox -c 'read n; echo got $n'
	cat
}

test_unread_input_stays_for_the_next_reader() {
	prints $'1\n2\n3' eval 'seq 3 | while read -r n; do dev-sandbox -- echo $n; done'
	prints $'got 1\n2\n3' eval 'seq 3 | one_line_then_the_rest'
	seq 3 >~/data
	prints $'got 1\n2\n3' one_line_then_the_rest <~/data
}

test_unread_input_stays_however_much_was_read() {
	head -c 20000000 /dev/urandom >~/data
	cat ~/data | { dev-sandbox -- head -c 12345678 && cat; } | cmp - ~/data
}

test_input_arrives_when_a_program_resizes_its_pipe() {
	local count='import fcntl, sys; fcntl.fcntl(0, fcntl.F_SETPIPE_SZ, 1 << 20); print(len(sys.stdin.buffer.read()))'
	head -c 3000000 /dev/zero | prints 3000000 timeout 20 dev-sandbox -- python3 -c "$count"
}

test_dialogue_through_pipes_does_not_stall() {
	coproc dev-sandbox -- cat
	for i in {1..200}; do
		echo "$i" >&"${COPROC[1]}"
		read -rt 20 answer <&"${COPROC[0]}"
		[[ $answer == "$i" ]]
	done
}

test_short_lines_fit_a_pipe_that_is_read_only_afterwards() {
	{
		dev-sandbox -c 'for i in {1..100}; do echo $i; sleep 0.001; done'
		touch ~/ended
	} | {
		await test -e ~/ended
		cmp - <(seq 100)
	}
}

test_command_cannot_rewind_a_file_past_where_it_began() {
	seq 3 >~/data
	{
		read -r
		dev-sandbox -c 'read -r; seq 99 >/proc/self/fd/0'
		prints $'2\n3' cat
	} <~/data
}

test_command_cannot_add_to_the_pipe_that_it_reads() {
	seq 3 | {
		dev-sandbox -c 'echo planted >/proc/self/fd/0'
		prints $'1\n2\n3' cat
	}
}

test_redirected_files_cannot_be_reopened_with_more_rights() {
	echo original >~/input
	echo earlier >~/log
	dev-sandbox -c 'echo changed >/proc/self/fd/0; true' <~/input
	prints original cat ~/input
	dev-sandbox -c 'echo later >/proc/self/fd/1' >>~/log
	prints $'earlier\nlater' cat ~/log
	fails 'Not a directory' dev-sandbox -- cat /proc/self/fd/0/input <~
}

test_closed_reader_and_full_disk_are_noticed() {
	prints $'y\n141' eval 'dev-sandbox -- yes | head -1; echo ${PIPESTATUS[0]}'
	refuses 'No space left' eval 'dev-sandbox -- echo lost >/dev/full'
	dev-sandbox -- touch made <&- >&- 2>&-
	test -e made
}

test_exit_status_is_the_commands() {
	exits 7 '' dev-sandbox -c 'exit 7'
	exits 137 '' dev-sandbox -c 'kill -9 $$'
	touch plain
	exits 126 'Permission denied' dev-sandbox -- ./plain
	exits 127 'not found' dev-sandbox -- no-such-program
	prints '' eval 'dev-sandbox -- true 2>&1'
}

test_signals_reach_the_command() {
	set -m
	for name in TERM INT HUP USR1; do
		dev-sandbox -c "trap 'echo $name; exit' $name; touch $name; sleep 99 & wait" >>~/heard &
		await test -e $name
		kill -$name $!
		wait $! || true
	done
	prints $'TERM\nINT\nHUP\nUSR1' cat ~/heard
}

test_orphans_are_reaped_and_nothing_outlives_the_command() {
	dev-sandbox -c '(sleep 0.01 &); while ps -eo stat,comm | grep -E "^Z|sleep"; do :; done; setsid sleep 1001 &'
	fails '' pgrep 'sleep|dev-sandbox'
}

test_nothing_outlives_a_killed_launch_or_supervisor() {
	touch .env
	for victim in 'echo $!' 'pgrep -P $!'; do
		dev-sandbox --hide .env -c 'setsid sleep 1001 & prlimit --pid 1 --nofile=0; kill -CHLD 1; touch up; sleep 1002' &
		await rm up
		kill -9 "$(eval "$victim")"
		await '! pgrep "sleep|dev-sandbox|gateway"'
		prints '[]' dev-sandbox ls --json
		prints again dev-sandbox -- echo again
	done
}
