# shellcheck shell=bash disable=SC2016,SC2088
# Writes that would seem to reach the host, and do not.

setup() {
	mkdir -p ~/src/app
	cd ~/src/app || return
}

test_writes_beside_the_project_fail() {
	git init -q
	git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first
	for home in --hostname=sandbox --ephemeral; do
		fails 'Read-only file system' dev-sandbox $home -- mkdir -p ../other
		fails 'Read-only file system' dev-sandbox $home -- git worktree add ../app-fix
		dev-sandbox $home -- touch inside ~/.dotfile
	done
	prints 1 eval 'git worktree list | wc -l'
	says 'read-only      /home/tester/src  (beside the project)' dev-sandbox explain
}

test_worktree_that_the_host_lacks_is_named_once() {
	git init -q
	git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first
	for place in /tmp/fix ~/other; do
		says "the worktree $place is not on the host" dev-sandbox -c "git worktree add $place; sleep 0.05"
	done
	prints '' eval 'dev-sandbox -- git worktree add -q inside 2>&1'
	git worktree prune
	git checkout fix
}

test_the_same_holds_for_a_project_in_tmp_or_a_copy() {
	local directory
	fails 'Read-only file system' dev-sandbox --copy -- touch ../other
	directory=$(mktemp -d)
	mkdir "$directory/app"
	fails 'Read-only file system' within "$directory/app" dev-sandbox -c 'touch /tmp/fine && touch ../other'
	rm -r "$directory"
}

test_what_is_shared_beside_the_project_is_writable() {
	mkdir ../lib
	dev-sandbox --rw ../lib --tmpfs ~/src/scratch -- touch ../lib/made ../scratch/made
	test -e ../lib/made
	dev-sandbox --dir ~/src -- touch ../kept
	prints ../kept dev-sandbox -- ls ../kept
}

test_programs_keep_their_directory_when_the_project_is_in_it() {
	mkdir -p ~/.config/editor
	within ~/.config/editor dev-sandbox -- mkdir ~/.config/other
}

test_new_visible_files_in_the_home_are_named_with_their_place() {
	local place
	dev-sandbox -c 'mkdir ~/Documents; echo text >~/Documents/report.md' 2>~/said
	place=$(sed -n 's,^dev-sandbox: ~/Documents/report.md was written .* on the host it is ,,p' ~/said)
	prints text cat "$place"
	says '~/Documents/second.md was' dev-sandbox -c 'touch ~/Documents/second.md'
	says '~/Documents was' dev-sandbox -c 'touch ~/Documents/{a,b}'
}

test_hidden_files_mount_points_and_old_files_are_not_named() {
	touch ~/shared
	dev-sandbox -c 'echo text >~/old; sleep 0.05'
	prints '' eval 'dev-sandbox --ro ~/shared -c "mkdir -p ~/.cache ~/empty; touch ~/.cache/x" 2>&1'
}

test_file_written_through_exec_is_named_at_stop() {
	dev-sandbox up
	dev-sandbox exec touch ~/note
	says '~/note was written' dev-sandbox stop
}

test_exec_that_outlasts_the_launch_names_its_files() {
	dev-sandbox -c 'touch up; until test -e go; do sleep 0.02; done' &
	await test -e up
	dev-sandbox exec -c 'touch go; until test -e left; do sleep 0.02; done; touch ~/note' 2>~/said &
	wait %1
	touch left
	wait
	grep '~/note was written' ~/said
}

test_hostile_names_stay_text_and_few() {
	dev-sandbox -c 'touch ~/{1..30} ~/$(printf "\033[2J")' 2>~/said
	fails '' grep $'\033' ~/said
	prints 11 eval 'wc -l <~/said'
}
