/* `sessions` and the page, on what the real agents write and take. */
#include "real.h"

#define WEB(script) REAL(". \"$STAGE/tests/web/lib.sh\"; " script)

TestSuite(page, .init = start_providers);

Test(page, conversations_are_listed_and_their_commands_resume_them)
{
	assert_runs(
		WEB("claude_user 3000; codex_user 3000; echo be brief >AGENTS.md;"
		    "dev-sandbox claude -p 'asked claude'; dev-sandbox codex exec 'asked codex'"));
	assert_prints(
		"dev-sandbox sessions --json | jq -r '.[] | .project + \" \" + .title' | sort",
		TEST_PROJECT " asked claude\n" TEST_PROJECT " asked codex");
	assert_runs(WEB(
		"term_start; for agent in claude codex; do term_type \"clear; $(dev-sandbox sessions --json |"
		"jq -r \".[].resume\" | grep $agent); echo ended-\\$?\"; term_await \"asked $agent\";"
		"dev-sandbox stop; term_await 'ended-[0-9]'; done"));
}

Test(page, claude_is_resumed_with_remote_control)
{
	assert_runs(WEB("claude_user 3000; dev-sandbox claude -p 'asked claude'"));
	assert_prints(
		WEB("post start project=$PWD id=$(dev-sandbox sessions --json | jq -r '.[].id')"),
		"303");
	assert_runs("term_start; term_type 'dev-sandbox attach'; term_await 'asked claude';"
		    "await grep -qF /v1/code/sessions /home/mock/requests");
}
