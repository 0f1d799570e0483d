/* Claude Code. Several of these pin behaviour that profiles/claude.ini relies on. */
#include "real.h"

static void log_in(void)
{
	start_providers();
	assert_runs(REAL("claude_user 3000"));
}

TestSuite(claude, .init = log_in);

Test(claude, tool_call_edits_the_project_even_on_an_allowlist)
{
	assert_prints(
		REAL("dev-sandbox --net allowlist claude -p 'run<echo $DEV_SANDBOX >made>end';"
		     "cat made"),
		"finished\nenabled");
}

Test(claude, with_prompts_the_tool_call_is_not_made)
{
	assert_prints(REAL("dev-sandbox --with prompts claude --permission-mode manual -p "
			   "'run<touch made>end'; ls"),
		      "finished");
}

Test(claude, key_and_local_endpoint_from_variables_or_settings)
{
	assert_prints(
		REAL("mock_start_local; rm ~/.claude/.credentials.json;"
		     "export ANTHROPIC_API_KEY=made-up-key;"
		     "ANTHROPIC_BASE_URL=http://localhost:8080 dev-sandbox-claude -p hello 2>&1;"
		     "echo '{\"env\": {\"ANTHROPIC_BASE_URL\": \"http://127.0.0.1:8080\"}}' "
		     ">~/.claude/settings.json; dev-sandbox-claude -p hello 2>&1;"
		     "grep '^200.*/v1/messages' /home/mock/requests | cut -d ' ' -f 3 | cut -d / -f 1 | uniq"),
		"finished\nfinished\nlocalhost:8080\n127.0.0.1:8080");
}

Test(claude, instructions_skills_plugins_and_mcp_servers_come_along)
{
	assert_runs(REAL("echo from-the-memory >~/.claude/CLAUDE.md;"
			 "skill_make ~/.claude/skills/from-the-skill;"
			 "plugin_make ~/.claude/plugins/marketplaces/m;"
			 "claude plugin marketplace add ~/.claude/plugins/marketplaces/m;"
			 "claude plugin install p@m;"
			 "claude mcp add --scope user probe -- sh -c 'echo $DEV_SANDBOX >served';"
			 "dev-sandbox-claude -p hello"));
	assert_runs(REAL("was_shown from-the-memory; was_shown from-the-skill"));
	assert_runs(REAL("was_shown from-the-plugin"));
	assert_prints("cat served", "enabled");
}

Test(claude, conversation_continues_on_either_side)
{
	assert_runs(REAL(
		"dev-sandbox-claude -p first-inside;"
		"claude -c -p second-outside; was_shown first-inside;"
		"dev-sandbox-claude -c -p third; was_shown second-outside;"
		"claude -p fourth-outside; dev-sandbox-claude -c -p fifth; was_shown fourth-outside"));
}

Test(claude, long_and_foreign_paths_get_the_same_slug)
{
	assert_runs(
		REAL("d=~/$(printf 'é😀 %.0s' {1..30})/$(printf 'x%.0s' {1..150}); mkdir -p \"$d\";"
		     "cd \"$d\"; claude -p first-outside; dev-sandbox-claude -c -p second;"
		     "was_shown first-outside; dev-sandbox-claude -p third-inside;"
		     "claude -c -p fourth; was_shown third-inside"));
}

Test(claude, terminal_reaches_the_prompt_and_survives_its_keys)
{
	assert_runs(REAL("rm ~/.claude.json; term_start; term_type dev-sandbox-claude;"
			 "term_await 'bypass permissions on'; term_survives"));
}

Test(claude, expired_login_is_renewed_before_the_start_without_running_hooks)
{
	put("~/.claude/settings.json",
	    "{\"hooks\": {\"SessionStart\": [{\"hooks\": [{\"type\": \"command\","
	    "\"command\": \"touch /home/hooked; touch hooked-inside\"}]}]}}");
	assert_prints(
		REAL("claude_user -100; dev-sandbox-claude -p hello 2>&1; cat /home/mock/grants"),
		"finished\ngranted");
	assert_runs("test -e hooked-inside; test ! -e /home/hooked;"
		    "grep -q made-up-refresh-1 ~/.claude/.credentials.json");
}

Test(claude, two_sandboxes_and_the_host_outlive_a_rotation)
{
	assert_prints(REAL("rotate claude ~/.claude/.credentials.json -p"), "granted");
}

Test(claude, login_is_the_agents_own_and_serves_the_next_start)
{
	assert_runs(
		REAL("rm ~/.claude/.credentials.json; term_start; term_type dev-sandbox-claude;"
		     "term_await 'Log in now'; term_type y; term_await 'Paste code';"
		     "term_type \"made-up-code#state\";"
		     "term_await 'bypass permissions on'; term_prompt 'run<touch made>end';"
		     "await test -e made; grep -q made-up-refresh ~/.claude/.credentials.json"));
}
