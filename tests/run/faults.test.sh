# shellcheck shell=bash disable=SC2016
# Crowds, kills and broken surroundings: nothing is lost, nothing is left, the next launch works.

keep_note() { dev-sandbox -c 'echo kept >~/.note'; }
note_is_kept() { prints kept dev-sandbox -- cat ~/.note; }

small_disk() {
	mkdir -p ~/.local/state
	mount -t tmpfs -o size=1m none ~/.local/state
}

# Processes, mounts and the state's files.
census() {
	pgrep -c 'dev-sandbox|gateway|true' || true
	wc -l </proc/self/mountinfo
	find ~/.local | wc -l
}

# Usage: crowd OPTION... In those, %s is the launch's number.
crowd() {
	git init -q
	mkfifo gate
	exec 3<>gate
	for i in {1..100}; do
		{ dev-sandbox "${@/\%s/$i}" -c "touch ~/.$i up-$i; read -rn1 <gate" 2>>~/said || touch failed; } &
	done
	await 'test -e failed || [ $(ls up-* | wc -l) = 100 ]'
	printf %100s '' >&3
	wait
	test ! -e failed
	prints 100 dev-sandbox -c 'ls -A ~ | grep -c "^[.][0-9]"'
}

test_hundred_launches_share_one_sandbox() { crowd; }
test_hundred_sandboxes_start_at_once_in_one_project() { crowd --hostname n%s; }

# tests/bench/soak.sh does the same with 10,000.
test_launches_leave_nothing_behind() {
	git init -q
	dev-sandbox -- true
	dev-sandbox -- true
	census >~/before
	for _ in {1..200}; do dev-sandbox -- true; done
	census | diff ~/before -
}

test_sessions_leave_nothing_behind() {
	local descriptors='ls /proc/$(pgrep -ox up)/fd | wc -l' before
	dev-sandbox up
	dev-sandbox exec true
	before=$(eval "$descriptors")
	for _ in {1..100}; do echo | dev-sandbox exec cat; done
	await "[ \$($descriptors) -le $before ]"
	await "dev-sandbox ls --json | jq -e '.[0].processes == 1'"
}

# Usage: kill_at CALL[:when=N] COMMAND... strace kills whichever process makes that call.
kill_at() { strace -fo /dev/null -e "inject=$1:signal=KILL" "${@:2}"; }

test_kill_at_any_stage_leaves_nothing_running_and_nothing_unconfined() {
	echo secret >.env
	git init -q
	keep_note
	for stage in flock clone bind listen signalfd4 sendmsg recvmsg unshare fsmount move_mount:when=5 \
		pivot_root seccomp capset setsid setpgid setns wait4 unlinkat; do
		kill_at $stage dev-sandbox --hide .env \
			-c 'sleep 0.05; cat .env ~/.local/state/*/*/*/project' >>~/seen 2>/dev/null && return 1
		await '! pgrep "dev-sandbox|gateway|sleep"'
		note_is_kept
	done
	test ! -s ~/seen
	prints '[]' dev-sandbox ls --json
	prints $'.env\n.git' ls -A
}

test_kill_of_a_background_launch_at_any_stage_does_not_hinder_the_next() {
	local form
	for form in up '--detach -- sleep 1001'; do
		for call in flock bind listen clone setsid pivot_root sendmsg; do
			eval "kill_at $call dev-sandbox $form" || true
			await '! pgrep -x "up|dev-sandbox|sleep"'
			prints '[]' dev-sandbox ls --json
			eval "dev-sandbox $form"
			dev-sandbox exec true
			dev-sandbox stop
		done
	done
}

# strace holds init back, as a share whose server is down would.
test_signal_while_the_sandbox_is_built_keeps_the_command_from_running() {
	local status=0
	strace -fo ~/trace -e trace=pivot_root,signalfd4 -e inject=pivot_root:delay_enter=2s dev-sandbox -- touch ran &
	await '[ $(grep -c signalfd4 ~/trace) -ge 2 ]'
	pkill -o -P $!
	wait $! || status=$?
	((status == 143))
	test ! -e ran
}

test_protection_that_cannot_be_set_up_stops_the_launch() {
	for call in clone unshare fsopen mount_setattr move_mount pivot_root umount2 seccomp capset; do
		refuses cannot strace -fo /dev/null -e inject=$call:error=EPERM dev-sandbox -- touch ran
		test ! -e ran
	done
}

admin_full_disk_is_reported_and_the_next_launch_works() { small_disk; }
test_full_disk_is_reported_and_the_next_launch_works() {
	keep_note
	fails 'No space left' dd if=/dev/zero of="$HOME/.local/state/filler" bs=4k
	mkdir ../second
	refuses 'No space left' dev-sandbox --project ../second -- true
	prints 1 eval 'dev-sandbox destroy --list 2>&1 | wc -l'
	rm ~/.local/state/filler
	dev-sandbox --project ../second -- true
	note_is_kept
}

admin_sandbox_that_filled_the_disk_can_be_listed_joined_and_stopped() { small_disk; }
test_sandbox_that_filled_the_disk_can_be_listed_joined_and_stopped() {
	git init -q
	dev-sandbox up
	dev-sandbox exec -c 'echo kept >~/.note; ! cat /dev/zero >~/filler'
	prints 1 eval 'dev-sandbox ls --json | jq length'
	prints joined dev-sandbox exec echo joined
	dev-sandbox stop
	prints '[]' dev-sandbox ls --json
	rm ~/.local/state/*/projects/*/homes/shell/filler
	note_is_kept
}

test_modes_that_a_sandbox_set_in_its_home_do_not_hinder_the_next() {
	mkdir -p ~/a/b/c/d /home/outside
	within ~/a/b/c/d dev-sandbox -c 'echo kept >~/.note; chmod 0 ~/a/b ~/a ~'
	within ~/a/b/c/d note_is_kept
	within /home/outside dev-sandbox -c 'echo kept >~/.note; chmod 0 ~'
	within /home/outside note_is_kept
}

test_state_that_cannot_be_written_is_reported() {
	mkdir -m 500 ~/closed
	XDG_STATE_HOME=~/closed refuses 'XDG_STATE_HOME moves it' dev-sandbox -- touch ran
	XDG_STATE_HOME=~/new/deep XDG_RUNTIME_DIR=/missing prints ran dev-sandbox -- echo ran
	prints '' ls
}

admin_read_only_state_is_reported_by_each_command_and_kept() {
	mkdir -p ~/.local/state /home/view
	mount --bind -o ro ~/.local/state /home/view
}
test_read_only_state_is_reported_by_each_command_and_kept() {
	keep_note
	dev-sandbox backup ~/first
	for words in '-- touch ran' up '--detach -- touch ran' 'restore ~/first' 'destroy --force' backup; do
		XDG_STATE_HOME=/home/view refuses 'Read-only file system' eval "dev-sandbox $words"
	done
	prints '' ls
	XDG_STATE_HOME=/home/view prints '[]' dev-sandbox ls --json
	XDG_STATE_HOME=/home/view dev-sandbox backup ~/second
	note_is_kept
}

test_state_of_a_newer_release_is_refused_and_left_alone() {
	keep_note
	sed -i '1s/1$/99/' ~/.local/state/dev-sandbox/projects/*/project
	refuses 'from a newer dev-sandbox' dev-sandbox -- true
	ls ~/.local/state/dev-sandbox/projects/*/homes/shell/.note
}

test_state_of_the_last_release_opens_whole() {
	mkdir -p ~/src/app
	cd ~/src/app || return
	released up
	released exec -c 'echo kept >~/.note; echo beside >../note'
	released stop
	note_is_kept
	prints beside dev-sandbox -- cat ../note
}

test_input_past_a_limit_is_refused_at_once_in_little_memory() {
	{ echo '[mounts]' && seq -f 'dir = /%g' 30000; } >~/many.ini
	truncate -s 1T .sandbox.env
	ulimit -v 100000
	dev-sandbox --version || skip 'a build without sanitizers'
	refuses 'larger than 1048576 bytes' timeout 20 dev-sandbox -- true
	rm .sandbox.env
	refuses 'more than 20000 paths' timeout 20 dev-sandbox --profile ~/many.ini -- true
}
