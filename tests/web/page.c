/* The page, as far as curl can tell. */
#include "web.h"

#define STOP "-d project=$PWD -d profile=shell "

Test(web_page, needs_the_secret)
{
	assert_prints(WEB "status $(page); status -L $(page | sed 's|/$||')", "200\n200");
	assert_prints(
		WEB
		"url=$(page); root=${url%/*/}; for to in $root/ $root/page.js ${url%?/}/ "
		"${url%?/}x/ $root//${url#$root/} $root/?${url#$root/}; do status $to; done | uniq",
		"403");
	assert_prints(WEB "get -i $(page) | grep -ci set-cookie || true", "0");
	assert_prints("stat -c %a ~/.local/state/dev-sandbox/web", "600");
	assert_fails("dev-sandbox --ro ~ -- cat ~/.local/state/dev-sandbox/web", "web:");
}

Test(web_page, answers_only_at_its_own_host_names)
{
	assert_prints(
		WEB "for host in localhost:8 127.0.0.1 '[::1]:9' rebound.example localhost.example "
		    "1.project.localhost; do status -H \"Host: $host\" $(page); done | xargs",
		"200 200 200 403 403 502");
}

Test(web_page, acts_only_on_a_post_from_itself)
{
	assert_runs("dev-sandbox up");
	assert_prints(WEB "for origin in '' null http://localhost:5173 $(url 5173.project); do "
			  "status -H \"Origin: $origin\" " STOP "$(page)stop; done | uniq;"
			  "status -G " STOP "$(page)stop; dev-sandbox ls --json | jq length",
		      "403\n405\n1");
	assert_prints(WEB "post stop project=$PWD profile=shell; dev-sandbox ls --json | jq length",
		      "303\n0");
	assert_runs(WEB "post stop project=$PWD profile=shell | grep 'no longer running'");
}

Test(web_page, form_has_at_most_64_kib)
{
	assert_prints(WEB
		      "for size in 65536 65537; do printf %0${size}d 0 | status --data-binary @- "
		      "-H \"Origin: $(page | cut -d/ -f-3)\" $(page)stop; done",
		      "404\n413");
}

Test(web_page, runs_only_its_own_script_and_tells_nobody_its_url)
{
	assert_prints(WEB
		      "get -I $(page) | tr -d '\\r' | "
		      "grep -oE '(script-src|form-action|Opener-Policy:|Referrer-Policy:)[^;]*'",
		      "script-src 'self'\nform-action 'self'\nOpener-Policy: same-origin\n"
		      "Referrer-Policy: same-origin");
}

Test(web_page, shows_memory_ports_and_refusals_and_allows_a_host)
{
	assert_runs(WEB "python3 $STAGE/tests/web/app.py host 4000 &>/dev/null &"
			"await test -e listening-4000; app $PWD 3000 --net allowlist");
	assert_fails("dev-sandbox exec -- curl -sS http://unlisted.example", "resolve");
	assert_runs(WEB "await 'get $(page) | grep -F $(url 3000.project)';"
			"await 'get $(page) | grep -F \"<code>unlisted.example\"';"
			"get $(page) | grep -E '[0-9] MB of memory'");
	assert_fails("dev-sandbox exec -- curl -sS localhost:4000", "connect");
	assert_prints(WEB "post allow project=$PWD 'host= localhost:4000 ';"
			  "dev-sandbox exec -- curl -sS localhost:4000",
		      "303\nhost");
	assert_prints(
		WEB
		"for host in --save 'a b' '$(x)' ''; do post allow project=$PWD \"host=$host\" | "
		"tail -1; done | uniq; test ! -e .dev-sandbox.ini",
		"409");
}

Test(web_page, text_from_the_sandbox_stays_text)
{
	assert_runs(WEB "mkdir \"<i>'\\\"&\"; cd \"<i>'\\\"&\"; dev-sandbox up;"
			"claude_said 1 \"$PWD\" $'<i>\\u202e'; codex_said 2 \"/<i>' onclick='\" x");
	assert_runs(WEB "get $(page) >page; grep -F '&#60;i&#62;\\xe2\\x80\\xae' page");
	assert_prints("grep -cE \"<i>|onclick='\" page || true", "0");
	assert_runs(WEB "get -I $(page) | grep \"default-src 'none'.*frame-ancestors 'none'\"");
}

#define FOLLOW(start) "get $(page)$(get $(page) | grep -o \"" start "?[^']*\" | sed 's/&amp;/\\&/')"

Test(web_page, shows_held_changes_with_their_diffs)
{
	assert_runs(WEB
		    "dev-sandbox -c 'echo \"<i>\" >.mcp.json'; get $(page) | grep '1 held change'");
	assert_runs(WEB FOLLOW("held") " | grep -F '<span class=added>+&#60;i&#62;'");
	assert_prints(WEB
		      "dev-sandbox review --reject; get $(page) | grep -c 'held change' || true",
		      "0");
}

Test(web_page, shows_copies_with_their_diffs)
{
	assert_runs(
		WEB
		"echo old >file; dev-sandbox --copy-name trial -c 'printf \"<i>\\t\\33\\n\" >file';"
		"get $(page) | grep '<b>trial<'");
	assert_prints(WEB FOLLOW("copy") " | grep -oE 'class=(added|removed)>.*'",
		      "class=removed>-old\nclass=added>+&#60;i&#62;\t\\x1b");
	assert_prints(WEB "status \"$(page)copy?project=$PWD&name=--help\"", "409");
}

Test(web_page, runs_no_program_from_the_project_that_it_was_started_in)
{
	put("~/venv/bin/git", "#!/bin/sh\ntouch ~/ran\n");
	assert_runs(WEB "chmod +x ~/venv/bin/git; dev-sandbox --project ~/venv -- true;"
			"dev-sandbox -c 'echo new >.mcp.json'; PATH=~/venv/bin:$PATH page");
	assert_runs(WEB FOLLOW("held") " | grep -F +new; test ! -e ~/ran");
}

Test(web_page, passes_on_no_variable_that_points_into_a_project_but_keeps_the_users_options)
{
	assert_runs(
		WEB
		"fake_claude; mkdir ~/other; dev-sandbox --project ~/other -- true; dev-sandbox -- true;"
		"LOAD=~/other/lib KEPT=yes DEV_SANDBOX_ARGS=\"--env LOAD --env KEPT --env SET=$HOME/other\" page");
	assert_prints(
		WEB
		"post start project=$PWD; await test -s started;"
		"tr '\\0' '\\n' </proc/$(pgrep -x sleep)/environ | grep -E '^(LOAD|KEPT|SET)=' | sort",
		"303\nKEPT=yes\nSET=" TEST_HOME "/other");
}

Test(web_page, lists_a_few_conversations_and_links_to_the_rest)
{
	assert_runs(WEB "for n in {1..7}; do claude_said $n '/a b&c' title-$n; done");
	assert_prints(WEB "get $(page) | grep -o 'title-.' | xargs",
		      "title-7 title-6 title-5 title-4");
	assert_prints(WEB FOLLOW("conversations") " | grep -c title-", "7");
}

Test(web_page, starts_and_resumes_a_detached_claude_that_outlives_the_server)
{
	assert_runs(WEB "fake_claude; dev-sandbox -- true; claude_said 1 $PWD hello");
	assert_prints(
		WEB
		"post start project=$PWD; await test -s started; grep -o -- '--remote.*' started; rm started",
		"303\n--remote-control --remote-control-session-name-prefix project");
	assert_prints(WEB "post start project=$PWD id=$(uuid 1); await test -s started;"
			  "grep -o -- '--resume.*' started",
		      "303\n--resume 00000001-0000-4000-8000-000000000000");
	assert_prints("dev-sandbox serve stop; dev-sandbox ls --json | jq -r '.[].kind'",
		      "detached");
}

Test(web_page, transcript_does_not_decide_what_is_started_or_where)
{
	assert_runs(WEB
		    "fake_claude; mkdir -p ~/known ~/unknown ~/a-b ~/a/b;"
		    "for it in project known a-b a/b; do dev-sandbox --project ~/$it -- true; done;"
		    "claude_said 1 ~/known forged $PWD; claude_said 2 ~/unknown host-only;"
		    "claude_said 3 ~/a-b colliding");
	assert_prints(
		WEB
		"start() { post start \"$@\" | tail -1; }; { start project=$HOME/known id=$(uuid 1);"
		"start project=$HOME/unknown id=$(uuid 2); start project=$HOME/unknown;"
		"start project=$HOME/a-b id=$(uuid 3); start project=$PWD id=--help; } | xargs",
		"409 404 404 409 409");
	assert_prints(
		WEB
		"rmdir ~/known; ln -s unknown ~/known; post start project=$HOME/known | tail -1",
		"409");
	assert_prints("find ~ -name started; dev-sandbox ls --json", "[]");
}

Test(web_page, failed_start_shows_why_and_trusts_nothing)
{
	assert_runs(
		WEB
		"fake_claude; dev-sandbox -c 'printf \"[mounts]\\nro = ~\\n\" >.dev-sandbox.ini'");
	assert_runs(WEB "post start project=$PWD | grep 'dev-sandbox trust'; test ! -e started");
}
