# shellcheck shell=bash disable=SC2016
# The page, as far as curl can tell

setup() {
	# shellcheck source=tests/web/lib.sh
	. "$STAGE/tests/web/lib.sh"
}

shown() { get "$(page)${1:-}"; }
# Gets the first link on the page that starts so.
follow() { shown "$(shown | grep -om1 "$1?[^']*" | sed 's/&amp;/\&/')"; }
# The value of the first field or button of that name.
field() { shown | grep -om1 "name=$1 value='[^']*" | cut -d"'" -f2; }
posted() { post "$@" | tail -1; }
running() { dev-sandbox ls --json | jq length; }

test_needs_the_secret() {
	local url root
	url=$(page) root=${url%/*/}
	prints 200 status "$url"
	prints 200 status -L "${url%/}"
	for wrong in / /page.js "//${url#"$root"/}" "/?${url#"$root"/}"; do
		prints 403 status "$root$wrong"
	done
	prints 403 status "${url%?/}/"
	prints 403 status "${url%?/}x/"
	fails '' grep -i set-cookie <(get -i "$url")
	prints 600 stat -c %a ~/.local/state/dev-sandbox/web
	fails web: dev-sandbox --ro ~ -- cat ~/.local/state/dev-sandbox/web
}

test_answers_only_at_its_own_host_names() {
	for host in localhost:8 127.0.0.1 '[::1]:9'; do prints 200 status -H "Host: $host" "$(page)"; done
	for host in rebound.example localhost.example; do prints 403 status -H "Host: $host" "$(page)"; done
	prints 502 status -H 'Host: 1.project.localhost' "$(page)"
}

test_old_tab_is_told_that_the_address_has_changed() {
	dev-sandbox --net host -- true
	old=$(page)
	dev-sandbox serve stop
	page
	says 'It changes each time' get "$old"
}

test_acts_only_on_a_post_from_itself() {
	dev-sandbox up
	sandbox=$(field sandbox)
	for origin in '' null http://localhost:5173 "$(url 5173.project)"; do
		prints 403 status -H "Origin: $origin" -d "sandbox=$sandbox" "$(page)stop"
	done
	prints 405 status -G -d "sandbox=$sandbox" "$(page)stop"
	prints 1 running
	prints 303 post stop "sandbox=$sandbox"
	prints 0 running
	says 'no longer running' post stop "sandbox=$sandbox"
}

test_stop_ends_only_the_sandbox_shown_even_if_its_project_is_gone() {
	mkdir ~/moved
	within ~/moved dev-sandbox up
	sandbox=$(field sandbox)
	within ~/moved dev-sandbox --hostname other --detach -- sleep 600
	mv ~/moved ~/elsewhere
	prints 303 post stop "sandbox=$sandbox"
	prints '"detached"' jq '.[].kind' <(dev-sandbox ls --json)
}

test_attach_command_names_its_command() {
	dev-sandbox --detach -c 'sleep 600'
	dev-sandbox --detach -c 'sleep 600'
	prints 2 grep -c . <(shown | grep -oE 'attach [0-9]+' | sort -u)
}

test_form_has_at_most_64_kib() {
	local send=(status --data-binary @- -H "Origin: $(page | cut -d/ -f-3)" "$(page)allow")
	printf %065536d 0 | prints 404 "${send[@]}"
	printf %065537d 0 | prints 413 "${send[@]}"
}

test_runs_only_its_own_script_and_tells_nobody_its_url() {
	get -I "$(page)" >headers
	for policy in "default-src 'none'" "script-src 'self';" "form-action 'self';" \
		"frame-ancestors 'none'" 'Opener-Policy: same-origin' 'Referrer-Policy: same-origin'; do
		grep -qF "$policy" headers
	done
}

test_shows_memory_and_ports_and_allows_a_host() {
	python3 "$STAGE/tests/web/app.py" host 4000 &>/dev/null &
	await test -e listening-4000
	app "$PWD" 3000 --net allowlist
	await 'shown | grep -F $(url 3000.project)'
	shown | grep -E '[0-9] MB of memory'
	fails connect dev-sandbox exec -- curl -sS localhost:4000
	prints 303 post allow "project=$PWD" 'host= localhost:4000 '
	prints host dev-sandbox exec -- curl -sS localhost:4000
	for host in --save 'a b' '$(x)' '' "localhost:$(server_port)"; do
		prints 409 posted allow "project=$PWD" "host=$host"
	done
	test ! -e .dev-sandbox.ini
}

test_refusal_goes_once_it_is_allowed_and_hides_no_other() {
	dev-sandbox --net allowlist up
	dev-sandbox exec -c 'for n in 1 2 3 4 5 6 7 8; do curl -s http://host-$n.example; done; true'
	prints 8 grep -c 'tag refused' <(shown)
	prints 303 post answer "project=$PWD" "id=$(field id)" verdict=once
	prints 7 grep -c 'tag refused' <(shown)
	fails '' grep host-8 <(shown)
}

test_request_is_shown_as_text_and_granted() {
	mkdir ~/data
	dev-sandbox up
	fails 'no answer' dev-sandbox exec -- dev-sandbox ask --wait 0 --why '<i>' --ro ~/data
	says 'The sandbox says: <q dir=auto>&#60;i&#62;' shown
	id=$(field id)
	prints 303 post answer "project=$PWD" "id=$id" verdict=once
	dev-sandbox exec -- test -d ~/data
	prints 409 posted answer "project=$PWD" "id=$id" verdict=once
}

test_text_from_the_sandbox_stays_text() {
	mkdir "<i>'\"&" && cd "<i>'\"&" || exit
	dev-sandbox up
	claude_said 1 "$PWD" $'<i>\xe2\x80\xae'
	codex_said 2 "/<i>' onclick='" x
	says '&#60;i&#62;\xe2\x80\xae' shown
	fails '' grep -E "<i>|onclick='" <(shown)
}

test_pending_change_is_shown_with_its_diff_and_decided() {
	dev-sandbox -c 'echo "<i>" >.mcp.json'
	says '<span class=added>+&#60;i&#62;' follow change
	prints 303 post answer "project=$PWD" "id=$(field id)" verdict=deny
	fails '' grep 'Waiting for you' <(shown)
	dev-sandbox -c 'echo wanted >.mcp.json'
	prints 303 post answer "project=$PWD" "id=$(field id)" verdict=once
	prints wanted cat .mcp.json
}

test_copy_is_shown_with_its_diff_and_applied_or_discarded() {
	echo old >file
	dev-sandbox --copy-name trial -c 'printf "<i>\t\33\n" >file; head -c 7M /dev/urandom >image'
	follow copy >/home/diff
	prints $'class=removed>-old\nclass=added>+&#60;i&#62;\t\\x1b' grep -oE 'class=(added|removed)>.*' /home/diff
	grep -q 'Binary files' /home/diff
	prints 409 status "$(page)copy?project=$PWD&name=--help"
	prints 303 post apply "project=$PWD" name=trial
	test -s image
	dev-sandbox --copy-name other -c 'echo unwanted >file'
	prints 303 post discard "project=$PWD" name=other
	prints '' dev-sandbox diff --list
	fails '' grep unwanted file
}

test_copy_with_only_commits_or_ignored_files_says_so() {
	git init -q && echo built >.gitignore
	dev-sandbox --copy-name a -- git -c user.name=t -c user.email=t@example.com commit --allow-empty -m x
	dev-sandbox --copy-name b -- touch built
	says '1 commit' shown "copy?project=$PWD&name=a"
	says 'only ignored files' shown "copy?project=$PWD&name=b"
}

test_last_run_is_shown_and_undone() {
	echo old >file
	dev-sandbox --checkpoint -c 'echo new >file'
	says 'class=added>+new' shown "last-run?project=$PWD"
	prints 303 post undo "project=$PWD"
	prints old cat file
}

test_copys_sandbox_is_marked_and_has_a_dev_url_of_its_own() {
	page
	app "$PWD" 3000
	dev-sandbox --copy-name trial -c 'echo $DEV_SANDBOX_URL; exec python3 app.py in-copy 3000' >/home/url 2>&1 &
	await 'shown | grep -F $(url 3000.project--trial)'
	says 'in the copy trial' shown
	says "$(url PORT.project--trial)" cat /home/url
	prints in-copy get "$(url 3000.project--trial)"
	prints project get "$(url 3000.project)"
}

test_runs_no_program_from_the_project_that_it_was_started_in() {
	mkdir -p ~/venv/bin
	printf '#!/bin/sh\ntouch ~/ran\n' >~/venv/bin/git && chmod +x ~/venv/bin/git
	dev-sandbox --project ~/venv -- true
	dev-sandbox -c 'echo new >.mcp.json'
	PATH=~/venv/bin:$PATH page
	says +new follow change
	test ! -e ~/ran
}

test_passes_on_no_variable_that_points_into_a_project_but_keeps_the_users_options() {
	fake_claude
	mkdir ~/other
	dev-sandbox --project ~/other -- true
	dev-sandbox -- true
	LOAD=~/other/lib KEPT=yes DEV_SANDBOX_ARGS="--env LOAD --env KEPT --env SET=$HOME/other" page
	prints 303 post start "project=$PWD"
	await pgrep -x sleep
	tr '\0' '\n' <"/proc/$(pgrep -x sleep)/environ" | sort >variables
	prints $'KEPT=yes\n'"SET=$HOME/other" grep -E '^(LOAD|KEPT|SET)=' variables
}

titles() { shown "$@" | grep -oE 'title-[0-9]+' | xargs; }

test_conversations_are_one_list_by_date_and_can_be_searched() {
	for n in {1..22}; do claude_said "$n" "/a b&c/$((n % 2))" "title-$n"; done
	says 'title-22 title-21 title-20' titles
	fails '' grep 'title-2<' <(shown)
	prints 22 grep -c title- <(follow conversations)
	prints 'title-22 title-20 title-2' titles 'conversations?q=TITLE-2+b%26c/0'
}

test_starts_and_resumes_a_detached_claude_that_outlives_the_server() {
	fake_claude
	dev-sandbox -- true
	claude_said 1 "$PWD" hello
	prints 303 post start "project=$PWD"
	await test -s started
	says '--remote-control --remote-control-session-name-prefix project' cat started
	rm started
	prints 303 post start "project=$PWD" "id=$(uuid 1)"
	await test -s started
	says "--resume $(uuid 1)" cat started
	says 'already open' post start "project=$PWD" "id=$(uuid 1)"
	dev-sandbox serve stop
	prints 2 pgrep -cx sleep
}

test_transcript_does_not_decide_what_is_started_or_where() {
	fake_claude
	mkdir -p ~/known ~/unknown ~/a-b ~/a/b
	for it in project known a-b a/b; do dev-sandbox --project ~/"$it" -- true; done
	claude_said 1 ~/known forged "$PWD"
	claude_said 2 ~/unknown host-only
	claude_said 3 ~/a-b colliding
	prints 409 posted start "project=$HOME/known" "id=$(uuid 1)"
	prints 404 posted start "project=$HOME/unknown" "id=$(uuid 2)"
	prints 404 posted start "project=$HOME/unknown"
	prints 409 posted start "project=$HOME/a-b" "id=$(uuid 3)"
	prints 409 posted start "project=$PWD" id=--help
	rmdir ~/known && ln -s unknown ~/known
	prints 409 posted start "project=$HOME/known"
	prints '' find ~ -name started
	prints 0 running
}

test_failed_start_shows_why_and_trusts_nothing() {
	fake_claude
	printf '[mounts]\nro = ~\n' >.dev-sandbox.ini
	dev-sandbox --no-project-config -- true
	says 'dev-sandbox trust' post start "project=$PWD"
	rm .dev-sandbox.ini
	echo 'command = missing-program' >>~/.config/dev-sandbox/profiles/claude.ini
	post start "project=$PWD" >/home/answer
	grep -q missing-program /home/answer
	fails '' grep -F '\x0d' /home/answer
	test ! -e started
}
