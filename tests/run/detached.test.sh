# shellcheck shell=bash disable=SC2016
# --detach and attach.

test_command_is_shown_again_at_each_attach() {
	dev-sandbox --detach -c 'echo greeting; while read -r word; do echo heard-$word; stty size; done; exit 3'
	term_start
	term_type 'dev-sandbox attach'
	term_await ^greeting
	term_type one
	term_await ^heard-one
	tmux kill-server
	await '! pgrep tmux'

	term_start
	term_type 'dev-sandbox attach'
	term_await ^heard-one
	term_type two
	term_await '^40 100'
	term_keys C-\\
	term_await detached

	term_type 'clear; dev-sandbox attach; echo status $?'
	await '! term_shows detached'
	term_await ^heard-two
	term_keys C-d
	term_await 'status 3'
	prints '[]' dev-sandbox ls --json
}

test_attach_makes_a_full_screen_program_redraw() {
	seq 500 >lines
	dev-sandbox --detach -- less lines
	term_start
	term_type 'dev-sandbox attach'
	term_await '^39$'
	term_keys C-\\
	term_await '^host.*attach'
}

test_output_of_commands_that_ended_is_not_lost() {
	dev-sandbox --detach -- echo first
	await '! pgrep dev-sandbox'
	dev-sandbox --detach -c 'until test -e go; do sleep 0.02; done; echo second | tee ~/note; exit 3'
	touch go
	await '! pgrep dev-sandbox'
	exits 3 'has ended, with status 3' eval 'dev-sandbox attach >shown'
	prints $'first\nsecond\nnote was written' grep -o -e first -e second -e 'note was written' shown
	refuses --detach dev-sandbox attach
}

test_attach_right_after_stop_shows_the_last_output() {
	dev-sandbox --detach -c 'echo result; sleep 1001'
	await sleeping
	dev-sandbox stop
	exits 143 result dev-sandbox attach </dev/null
}

test_attach_reaches_each_of_several() {
	for name in one two; do dev-sandbox --detach -c "read word; echo $name-\$word"; done
	refuses 'attach PID' dev-sandbox attach
	dev-sandbox attach 2>listed || true
	says one-a dev-sandbox attach "$(awk '/echo one/ { print $2 }' listed)" <<<a
	await '[ $(ls ~/.local/state/dev-sandbox/projects/*/detached | wc -l) = 1 ]'
	says two-b dev-sandbox attach <<<b
}

test_only_so_many_last_outputs_are_kept() {
	for _ in {1..25}; do
		dev-sandbox --detach -- true
		await '! pgrep dev-sandbox'
	done
	prints 20 eval 'ls ~/.local/state/dev-sandbox/projects/*/detached | wc -l'
}

test_command_that_cannot_start_fails_however_long_that_takes() {
	local slowly=(strace -f -o /dev/null -e trace=execve -e inject=execve:delay_enter=200ms)
	strace -o /dev/null true || skip strace
	exits 127 'No such file' "${slowly[@]}" dev-sandbox --detach -- ./missing
	touch plain
	exits 126 'Permission denied' dev-sandbox --detach -- ./plain
}
