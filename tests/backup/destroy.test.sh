# shellcheck shell=bash disable=SC2016 # The shell inside expands what is in single quotes.
# dev-sandbox destroy
# shellcheck source=tests/backup/lib.sh
. "$STAGE/tests/backup/lib.sh"

count_states() { find "$states/projects" -mindepth 1 -maxdepth 1 | wc -l; }

test_without_a_terminal_needs_force() {
	remember one
	refuses 'pass --force' dev-sandbox destroy
	refuses "the sandbox's homes" dev-sandbox destroy
	prints one recall
	dev-sandbox destroy --force
	prints '' find "$states" -mindepth 2
	says 'has no sandbox state' dev-sandbox destroy
}

test_asks_at_a_terminal() {
	remember one
	term_start
	term_type 'dev-sandbox destroy; echo first=$?'
	term_await y/N
	term_type ''
	term_await first=1
	prints one recall
	term_type 'clear; echo again$?; dev-sandbox destroy'
	term_await ^again0
	term_await y/N
	term_type y
	term_await Removed
	prints 0 count_states
}

test_and_a_restore_take_turns() {
	save_old
	term_start
	term_type 'dev-sandbox destroy'
	term_await y/N
	dev-sandbox restore ~/b &
	await 'grep -e "->" /proc/locks'
	term_type y
	term_await Removed
	wait $!
	prints old recall
}

test_touches_neither_the_project_nor_other_state() {
	echo project >file
	mkdir ~/other
	within ~/other remember other
	dev-sandbox -c 'ln -s $PWD ~/link; mkdir -p ~/a/b; chmod 0 ~/a/b ~/a ~'
	survey . >~/before
	dev-sandbox destroy --force
	survey . | cmp - ~/before
	prints 1 count_states
	prints other within ~/other recall
}

test_leaves_a_running_sandbox_unless_forced() {
	remember one
	start_sandbox :
	refuses 'dev-sandbox stop' dev-sandbox destroy
	dev-sandbox destroy --force
	prints 0 count_states
}

test_finds_and_removes_the_state_of_projects_that_are_gone() {
	remember one
	for name in a b; do
		mkdir ~/$name
		within ~/$name remember gone
		rmdir ~/$name
	done
	dev-sandbox destroy --list >~/list
	prints $'gone\ngone\npresent' awk '{ print $2 }' ~/list
	refuses 'pass --force' dev-sandbox destroy --orphans
	dev-sandbox destroy --project ~/a --force
	prints 2 count_states
	dev-sandbox destroy --orphans --force
	prints 1 count_states
	prints one recall
}

test_by_force_stops_a_sandbox_that_outlasted_its_project() {
	mkdir ~/a
	dev-sandbox --project ~/a up
	rmdir ~/a
	refuses 'in use' dev-sandbox destroy --orphans
	dev-sandbox destroy --orphans --force
	prints 0 count_states
	await '! pgrep -x up'
}

test_warns_of_pending_changes_even_those_of_a_killed_sandbox() {
	git init -q
	start_sandbox 'echo planted >.mcp.json'
	kill -9 $!
	wait
	says 'A change to .mcp.json is pending, and was never reviewed' dev-sandbox destroy --force
	test ! -e .mcp.json
}

admin_works_on_a_full_disk() { state_on_tmpfs size=1m,nr_inodes=100; }
test_works_on_a_full_disk() {
	remember one
	fails 'No space left' touch "$(state)"/homes/shell/{1..100}
	dev-sandbox destroy --force
	prints 0 count_states
}
