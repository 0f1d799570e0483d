/* Gemini CLI, for which there is a profile and no code. */
#include "real.h"

#define GEMINI "GEMINI_API_KEY=made-up-key dev-sandbox --net allowlist gemini -m gemini-2.5-flash"

TestSuite(gemini, .init = start_providers);

Test(gemini, tool_call_edits_the_project_with_the_users_instructions)
{
	put("~/.gemini/GEMINI.md", "from-the-memory");
	assert_prints(
		REAL(GEMINI " -p 'run<hostname >made>end'; was_shown from-the-memory; cat made"),
		"finished\nsandbox");
}

Test(gemini, terminal_reaches_the_prompt)
{
	put("~/.gemini/settings.json",
	    "{\n// The user's answer.\n"
	    "\"security\": {\"auth\": {\"selectedType\": \"gemini-api-key\"}}}");
	assert_runs(REAL("term_start; term_type '" GEMINI "'; term_await 'Type your message';"
			 "term_prompt 'run<touch made>end'; await test -e made"));
}

Test(gemini, expired_login_is_renewed_on_the_host)
{
	assert_runs(REAL("mkdir ~/.gemini; mock login gemini -100 >~/.gemini/oauth_creds.json;"
			 "dev-sandbox gemini mcp list || true"));
	assert_prints("cat /home/mock/grants", "granted");
	assert_prints(
		"dev-sandbox --profile gemini -- jq '.refresh_token, .expiry_date > now * 1000' "
		"~/.gemini/oauth_creds.json",
		"\"\"\ntrue");
}
