/* Codex. Several of these pin behaviour that profiles/codex.ini relies on. */
#include "real.h"

static void log_in(void)
{
	start_providers();
	assert_runs(REAL("codex_user 3000"));
}

TestSuite(codex, .init = log_in);

Test(codex, tool_call_edits_the_project_even_on_an_allowlist)
{
	assert_prints(
		REAL("dev-sandbox --net allowlist codex exec 'run<echo $DEV_SANDBOX >made>end';"
		     "cat made"),
		"finished\nenabled");
}

Test(codex, users_own_flags_win)
{
	assert_runs(
		REAL("dev-sandbox-codex exec -s read-only hello 2>&1 | grep 'sandbox: read-only'"));
	assert_runs(REAL("dev-sandbox-codex exec --yolo hello"));
}

Test(codex, provider_in_the_settings_gets_its_endpoint_and_key)
{
	put("~/.codex/config.toml",
	    "model = 'mock' # A comment.\nmodel_provider = 'local'\n"
	    "[model_providers.local]\nname = 'Local'\nenv_key = 'LOCAL_KEY'\n"
	    "base_url = 'http://localhost:8080/v1'\n");
	assert_prints(REAL("mock_start_local; rm ~/.codex/auth.json;"
			   "LOCAL_KEY=made-up-key dev-sandbox-codex exec hello"),
		      "finished");
}

Test(codex, instructions_skills_plugins_and_mcp_servers_come_along)
{
	assert_runs(REAL("echo from-the-memory >~/.codex/AGENTS.md;"
			 "skill_make ~/.agents/skills/from-the-skill; plugin_make /home/m;"
			 "codex plugin marketplace add /home/m; codex plugin add p@m;"
			 "codex mcp add probe -- sh -c 'hostname >served';"
			 "dev-sandbox-codex exec hello"));
	assert_runs(REAL("was_shown from-the-memory; was_shown from-the-skill"));
	assert_runs(REAL("was_shown from-the-plugin"));
	assert_prints("cat served", "sandbox");
}

Test(codex, conversation_continues_on_either_side)
{
	assert_runs(REAL("codex exec first; dev-sandbox-codex exec second-inside;"
			 "codex exec resume --last third-outside; was_shown second-inside;"
			 "dev-sandbox-codex exec resume --last fourth; was_shown third-outside;"
			 "codex exec fifth-outside; dev-sandbox-codex exec resume --last sixth;"
			 "was_shown fifth-outside"));
}

Test(codex, terminal_reaches_the_prompt_and_survives_its_keys)
{
	assert_runs(REAL("mkdir below; cd below; term_start; term_type dev-sandbox-codex;"
			 "term_await 'mock .*project/below'; term_survives"));
	assert_runs("test -z \"$(find ~/.local/state -name packages)\"");
}

Test(codex, with_prompts_its_own_sandbox_works)
{
	assert_prints(
		REAL("dev-sandbox --with prompts codex exec 'run<touch made ~/not>end' >/dev/null;"
		     "ls; find ~/.local/state -name not"),
		"made");
}

Test(codex, expired_login_is_renewed_before_the_start)
{
	assert_prints(REAL("codex_user -100; dev-sandbox-codex exec hello; cat /home/mock/grants"),
		      "finished\ngranted");
	assert_runs("grep -q made-up-refresh-1 ~/.codex/auth.json");
}

Test(codex, indexing_on_the_host_leaves_the_login_alone)
{
	put("copy", "f=$(find ~/.codex/sessions -type f); cp $f ${f%.jsonl}-copy.jsonl\n");
	assert_prints(REAL("codex exec first; codex_user 200;"
			   "dev-sandbox --net none --profile codex -- sh copy;"
			   "find ~/.codex/sessions -type f | wc -l; test ! -e /home/mock/grants"),
		      "finished\n2");
}

Test(codex, two_sandboxes_and_the_host_outlive_a_rotation)
{
	assert_prints(REAL("rotate codex ~/.codex/auth.json exec"), "granted");
}

Test(codex, login_is_the_agents_own_and_serves_the_next_start)
{
	assert_prints(REAL("rm ~/.codex/auth.json;"
			   "echo made-up-key | dev-sandbox login codex -- --with-api-key;"
			   "dev-sandbox-codex exec hello"),
		      "finished");
}

Test(codex, conversation_cannot_be_moved_to_another_project_from_inside)
{
	put("move", "f=$(find ~/.codex/sessions -type f)\n"
		    "grep '\"turn_context\"' $f | sed s,tester/project,tester/other,g >/tmp/turn\n"
		    "cat /tmp/turn >>$f\n");
	assert_runs(REAL("git init -q ~/other; dev-sandbox-codex exec planted-inside;"
			 "dev-sandbox --profile codex -- sh move; cd ~/other;"
			 "codex exec resume --last from-the-other; was_shown from-the-other"));
	assert_exits(REAL("was_shown planted-inside"), 1, NULL);
}
