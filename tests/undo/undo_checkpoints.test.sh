# shellcheck shell=bash disable=SC2016,SC2035,SC2164 # Scripts are quoted, and tests run under -e.
# When checkpoints are taken, what they hold and how long they stay.
# shellcheck source=tests/undo/lib.sh
. "$STAGE/tests/undo/lib.sh"

setup() { make_project; }

with_settings() {
	printf '%s\n' '[sandbox]' 'extends = base' '[undo]' "$@" >~/undo.ini
	options=(--profile ~/undo.ini)
}

test_agents_and_shells_take_them_and_commands_do_not() {
	dev-sandbox -- true
	dev-sandbox -c true
	dev-sandbox --no-checkpoint </dev/null
	dev-sandbox --copy </dev/null
	prints '' checkpoints
	refuses 'this project has no checkpoint' undo
	dev-sandbox </dev/null
	printf '[sandbox]\nextends = base\ncommand = rm README\n' >~/agent.ini
	dev-sandbox --profile ~/agent.ini
	prints 'start end start end' checkpoints
	says 'end of agent: 1 file deleted' undo --list
}

test_run_of_up_lasts_until_it_is_stopped() {
	echo work >notes
	dev-sandbox up
	dev-sandbox exec -- rm notes
	says 'start of up, which has not ended' undo --list
	says 'has 1 checkpoint, taking' dev-sandbox ls
	says 'removed work that existed nowhere else (notes)' dev-sandbox stop
	undo
	prints work cat notes
}

test_each_launch_in_a_shared_sandbox_is_a_run() {
	dev-sandbox -- sleep 1001 &
	await sleeping
	run 'rm README'
	prints 'start end' checkpoints
	undo
	prints readme cat README
}

test_run_whose_launch_was_killed_gets_its_end() {
	dev-sandbox --checkpoint -c 'rm README; sleep 1001' &
	await sleeping
	kill -9 $!
	await '[[ $(checkpoints) == "start end" ]]'
	undo
	prints readme cat README
}

test_run_that_was_cut_off_can_be_undone() {
	dev-sandbox --checkpoint -c 'rm README; sleep 1001' &
	await sleeping
	kill -9 $! "$(pgrep -P $!)"
	wait
	await '! sleeping'
	run true
	prints 'start end start end' checkpoints
	undo
	prints readme cat README
}

test_one_is_taken_when_a_turn_ends_if_something_has_changed() {
	local turn='echo >$XDG_RUNTIME_DIR/dev-sandbox-turn'
	dev-sandbox up
	dev-sandbox exec -c "echo draft >new; $turn"
	await '[[ $(checkpoints) == "start during" ]]'
	dev-sandbox exec -c "$turn; sleep 1.5; rm new"
	dev-sandbox stop
	prints 'start during end' checkpoints
	undo --to 2
	prints draft cat new
}

test_one_is_taken_now_and_then() {
	with_settings 'interval = 1'
	dev-sandbox --checkpoint "${options[@]}" -c 'echo draft >new; sleep 1001' &
	await '[[ $(checkpoints) == "start during" ]]'
}

test_what_a_sandbox_planted_comes_back_only_for_review() {
	options=(--no-guard)
	run 'echo evil >.mcp.json; echo fine >fine'
	undo
	says review undo --to 2
	[[ -e fine && ! -e .mcp.json ]]
}

test_what_another_sandbox_had_planted_comes_back_only_for_review() {
	echo mine >.envrc && sleep 1
	dev-sandbox --no-guard -c 'echo evil >.mcp.json; sleep 1001' &
	await sleeping
	options=(--no-guard)
	run 'rm .envrc .mcp.json'
	dev-sandbox stop
	says review undo
	[[ -e .envrc && ! -e .mcp.json ]]
}

test_the_guards_mount_points_are_no_change() {
	mkdir ~/.vscode ~/.claude
	dev-sandbox up
	ls -d .vscode
	refuses 'no run that is left to undo' undo
}

test_the_sandbox_can_neither_read_nor_change_them() {
	echo s3cret >.env
	options=(--hide .env)
	run 'echo x >README'
	fails 'Permission denied' dev-sandbox --rw ~/.local -- ls "$(undo_state)"
	prints '' bash -c "zstdcat -f $(undo_state)/contents/* | grep -a s3cret || true"
	echo changed >.env
	undo
	prints changed cat .env
}

test_only_what_git_lacks_is_stored() {
	head -c 3M /dev/urandom >tracked && git add tracked && git commit -qm large
	head -c 1M /dev/urandom >untracked
	run 'touch tracked untracked'
	run 'echo x >README'
	local kilobytes
	kilobytes=$(find "$(undo_state)" -type f -links 1 -printf '%k\n' | jq -s add)
	((kilobytes > 1024 && kilobytes < 1200))
	says 'With 4 checkpoints gone' dev-sandbox destroy --force
}

test_old_ones_go_by_age() {
	run 'echo one >README'
	run 'echo two >README'
	sed -zi 's/^time=.*/time=1/' "$(undo_state)"/[12]
	run true
	prints 3 bash -c 'dev-sandbox undo --list --json | jq ".[0].id"'
	undo
	prints one cat README
}

test_old_ones_go_by_size_but_never_the_last_run() {
	with_settings 'size = 3M'
	for _ in 1 2 3 4 5; do
		cp README ~/before
		run 'head -c 1M /dev/urandom >README'
	done
	(($(du -sk "$(undo_state)" | cut -f1) < 3300))
	undo
	cmp README ~/before
}

test_those_with_the_only_copy_of_removed_work_go_last() {
	with_settings 'size = 3M'
	echo work >notes
	run 'rm notes'
	for _ in 1 2 3 4; do run 'head -c 1M /dev/urandom >README'; done
	undo notes
	prints work cat notes
}

test_launch_stops_or_asks_if_none_can_be_taken() {
	with_settings 'size = 1M'
	head -c 2M /dev/urandom >one && touch two
	refuses "raise 'size' in [undo]" dev-sandbox --checkpoint "${options[@]}" -- rm one
	[[ -e one ]]
	prints '' ls "$(undo_state)/contents"
	term_start
	term_type 'dev-sandbox --checkpoint --profile ~/undo.ini -- rm one; echo status=$?'
	term_await 'Start all the same'
	term_type y && term_await status=0
	[[ ! -e one ]]
}

test_newer_format_is_refused() {
	run true
	sed -i '1s/1/2/' "$(undo_state)/2"
	refuses 'from a newer dev-sandbox' undo
	refuses 'from a newer dev-sandbox' dev-sandbox --checkpoint -- true
}

admin_state_on_another_file_system_has_its_own_objects() {
	mkdir -p ~/.local/state && mount -t tmpfs none ~/.local/state
}
test_state_on_another_file_system_has_its_own_objects() {
	remember
	run 'rm -rf src .git/objects/*'
	undo
	is_as_remembered
}
