# shellcheck shell=bash disable=SC2016
# Two terminals: launches with the same plan share one sandbox.

# Usage: stay NAME [OPTION...] Starts a launch that stays until `leave NAME`.
stay() {
	dev-sandbox "${@:2}" -c "touch /tmp/$1 $1.in; until test -e $1.go; do sleep 0.02; done" \
		>~/"$1.said" 2>&1 &
	echo $! >~/"$1.pid"
	await test -e "$1.in"
}

leave() {
	touch "$1.go"
	wait "$(<~/"$1.pid")"
}

count_sandboxes() { dev-sandbox ls --json --no-disk | jq length; }

test_second_launch_sees_the_firsts_processes_and_server() {
	echo served >page
	dev-sandbox -- python3 -m http.server 8000 &
	await 'dev-sandbox exec curl -sf localhost:8000/page'
	prints served dev-sandbox -- curl -sf localhost:8000/page
	prints 1 dev-sandbox -- pgrep -c python3
}

test_pid_file_keeps_a_server_from_running_twice() {
	local start='kill -0 "$(cat ~/server.pid)" && exit 9; echo $$ >~/server.pid; exec sleep 1001'
	dev-sandbox -c "$start" &
	await sleeping
	exits 9 '' dev-sandbox -c "$start"
}

test_sandbox_lasts_until_the_last_has_left_whichever_came_first() {
	for order in 'one two' 'two one'; do
		rm -f ./*.in ./*.go
		stay one
		stay two
		leave "${order% *}"
		prints $'one\ntwo' dev-sandbox exec ls /tmp
		leave "${order#* }"
		prints 0 count_sandboxes
	done
	prints '' dev-sandbox -- ls /tmp
}

test_killing_the_first_launchs_job_spares_the_second() {
	set -m
	stay one
	stay two
	kill -9 -- "-$(<~/one.pid)"
	await '! dev-sandbox exec pgrep -f "^/bin/bash -c .*one[.]go"'
	leave two
	await '! pgrep dev-sandbox'
}

test_suspending_or_closing_the_first_terminal_spares_the_second() {
	term_start
	term_type 'dev-sandbox -- sleep 1001'
	await sleeping
	stay two
	term_keys C-z
	term_await Stopped
	prints two dev-sandbox -- ls /tmp
	tmux kill-server
	await ! sleeping
	prints two dev-sandbox -- ls /tmp
	leave two
}

test_first_launch_lets_go_of_its_output_when_it_leaves() {
	git init -q
	(
		dev-sandbox -c 'touch one.in; until test -e two.in; do sleep 0.02; done' 2>&1 7>&1 | cat
		touch ~/ended
	) &
	await test -e one.in
	stay two
	await test -e ~/ended
}

test_killing_the_first_command_by_its_words_spares_the_second() {
	dev-sandbox -- sleep 1001 &
	await sleeping
	prints $'1\nspared' dev-sandbox -c 'pgrep -cf "sleep 100[1]"; pkill -9 -f "sleep 100[1]"; sleep 0.1; echo spared'
}

test_agents_share_while_their_settings_and_history_change() {
	mkdir -p ~/.claude
	echo '{"numStartups": 1}' >~/.claude.json
	dev-sandbox up claude
	dev-sandbox exec touch /tmp/one
	echo '{"numStartups": 2, "theme": "dark"}' >~/.claude.json
	echo '{"model": "other"}' >~/.claude/settings.json
	dev-sandbox --profile claude -c 'test -e /tmp/one && grep other ~/.claude/settings.json'
}

test_launches_at_the_same_moment_start_one_sandbox() {
	for i in {1..10}; do
		dev-sandbox -c "touch /tmp/$i; until [ \$(ls /tmp | wc -l) = 10 ]; do sleep 0.02; done; touch $i" &
	done
	await '[ $(ls | wc -l) = 10 ]'
}

test_launches_that_come_and_go_never_meet_an_ending_sandbox() {
	for _ in 1 2 3 4; do
		for _ in {1..25}; do dev-sandbox -- echo ran; done >>~/log 2>&1 &
	done
	wait
	prints '100 ran' eval 'uniq -c ~/log | xargs'
}

test_work_in_the_project_does_not_change_the_plan() {
	git init -q
	git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first
	stay one
	dev-sandbox -c 'mkdir src .vscode; touch src/a ~/.npmrc; git add src; git checkout -qb topic'
	git config user.name other
	prints one eval 'within src dev-sandbox -- ls /tmp 2>/dev/null'
}

test_each_command_has_the_surroundings_of_its_own_launch() {
	(
		umask 077
		ulimit -Sn 100
		trap '' USR1
		NO_COLOR=1 stay one
	)
	local describe='echo ${NO_COLOR-unset}; umask; ulimit -Sn; trap -p USR1'
	prints "$(bash -c "$describe")" dev-sandbox -c "$describe"
	prints "$(nice nice)" nice dev-sandbox -- nice
	prints 1 taskset 1 dev-sandbox -- nproc
	prints 1 count_sandboxes
}

test_another_plan_on_the_same_home_says_so() {
	stay one
	says 'running on the same home' dev-sandbox --net none -c '[ -z "$(ls /tmp)" ]'
	says 'running on the same home' dev-sandbox --net none --detach -- true
	prints '' eval 'dev-sandbox --ephemeral -- ls /tmp 2>&1'
	leave one
	await '! pgrep dev-sandbox'
	prints '' eval 'dev-sandbox --net none -- true 2>&1'
}

test_every_setting_counts_in_the_plan() {
	for option in --no-guard --no-project-config --env=A=b --pids=500 --hostname=other; do
		dev-sandbox "$option" up
		dev-sandbox exec touch /tmp/note
		prints note dev-sandbox "$option" --chdir / -- ls /tmp
		prints '' dev-sandbox -- ls /tmp
		dev-sandbox stop
	done
}

test_up_keeps_the_sandbox_of_a_running_launch() {
	stay one
	dev-sandbox up
	leave one
	prints one dev-sandbox exec ls /tmp
	prints up eval 'dev-sandbox ls --json | jq -r ".[].kind"'
}

test_setup_runs_once_and_the_second_launch_waits_for_it() {
	mkdir -p ~/.config/dev-sandbox
	printf '%s\n' '[sandbox]' 'setup = touch began; until test -e go; do sleep 0.02; done; echo set-up >>/tmp/log' \
		>~/.config/dev-sandbox/config.ini
	dev-sandbox -- sleep 1001 &
	await test -e began
	dev-sandbox -- cat /tmp/log >~/seen 2>~/said &
	local second=$!
	await "grep 'waiting for the sandbox' ~/said"
	touch go
	wait $second
	prints set-up cat ~/seen
}

test_remaining_processes_get_sigterm_and_a_moment_and_are_named() {
	echo 'trap "sleep 0.3; echo saving; touch saved; exit" TERM; touch ready; sleep 1001 & wait' >server
	dev-sandbox -c 'sh server & until test -e ready; do sleep 0.02; done' >~/out 2>~/said
	test -e saved
	prints saving cat ~/out
	grep -E 'stopping what still runs in the sandbox: (sh, sleep|sleep, sh);' ~/said
}

test_process_that_ignores_sigterm_is_killed_and_the_status_stays() {
	exits 3 'was killed' dev-sandbox -c 'trap "" TERM; sleep 1001 & exit 3'
	fails '' sleeping
}

test_what_a_launch_leaves_in_the_background_serves_the_others() {
	stay one
	term_start
	term_type "dev-sandbox -c 'sleep 1001 &'; echo status \$?"
	term_await '^status 0'
	term_shows 'joining the sandbox'
	term_shows 'the sandbox goes on'
	sleeping
	leave one
	grep 'still runs in the sandbox: sleep;' ~/one.said
}

test_launch_during_the_end_waits_and_gets_a_new_sandbox() {
	echo 'trap "touch ending; sleep 0.5; touch ended; exit" TERM; touch /tmp/old ready; sleep 1001 & wait' >server
	dev-sandbox -c 'sh server & until test -e ready; do sleep 0.02; done' &
	await test -e ending
	prints '' dev-sandbox -c 'test -e ended && ls /tmp'
}

test_exec_passes_variables_by_pattern() {
	dev-sandbox up
	FOO_A=1 FOO_B=2 BAR=3 prints '1 2 unset' dev-sandbox exec --env 'FOO_*' -c 'echo $FOO_A $FOO_B ${BAR-unset}'
}

test_share_that_was_replaced_gets_a_new_sandbox() {
	echo old >~/rules
	mkdir ~/data
	dev-sandbox --ro ~/rules --rw ~/data up
	mv ~/data ~/aside
	mkdir ~/data
	dev-sandbox --ro ~/rules --rw ~/data -- touch ~/data/made
	test -e ~/data/made
	rm -r ~/data
	mv ~/aside ~/data
	sed -i s/old/new/ ~/rules
	prints new dev-sandbox --ro ~/rules --rw ~/data -- cat ~/rules
}

test_project_that_was_replaced_gets_a_new_sandbox() {
	dev-sandbox up
	cd ~ && rm -r project && mkdir project && cd project || return
	dev-sandbox -- touch made
	test -e made
}

test_second_launch_uses_the_firsts_database_and_no_row_is_lost() {
	local start='pg_ctl -D ~/.db -l ~/.log -o "-k /tmp" -w start' sql='psql -qAt -h localhost postgres -c'
	command -v initdb || skip PostgreSQL
	dev-sandbox -c 'initdb --no-sync -D ~/.db'
	dev-sandbox -c "$start && $sql 'create table t (n int); insert into t values (1)' && exec sleep 1001" &
	await sleeping
	fails 'another server might be running' dev-sandbox -c "$start"
	dev-sandbox -c "$sql 'insert into t values (2)'"
	kill $!
	wait $! || true
	prints $'1\n2' dev-sandbox -c "$start >/dev/null; $sql 'select * from t'"
	fails '' dev-sandbox -c 'grep -i "not properly shut down" ~/.log'
}
