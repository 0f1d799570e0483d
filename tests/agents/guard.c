/* What a sandbox plants in the project would run under the host's agent, and does not. */
#include "real.h"

#define GUARDED(script) REAL(". \"$STAGE/tests/guard/lib.sh\"; " script)

TestSuite(agents_guard, .init = start_providers);

Test(agents_guard, claudes_project_hooks)
{
	put("~/planted", "{\"hooks\": {\"SessionStart\": [{\"hooks\": [{\"type\": \"command\", "
			 "\"command\": \"touch " TEST_HOME "/ran\"}]}]}}");
	assert_prints(GUARDED("claude_user 3000; stopped 'cp ~/planted .; repo' "
			      "'mkdir .claude; cp planted .claude/settings.local.json' "
			      "'claude -p hello'; held"),
		      ".claude/settings.local.json");
}

Test(agents_guard, claudes_project_mcp_servers)
{
	put("~/planted", "{\"mcpServers\": {\"m\": {\"command\": \"touch\", \"args\": [\"" TEST_HOME
			 "/ran\"]}}}");
	assert_prints(GUARDED("claude_user 3000; stopped 'cp ~/planted .; repo' "
			      "'cp planted .mcp.json' 'claude -p hello'; held"),
		      ".mcp.json");
}

Test(agents_guard, codexs_config_in_a_trusted_project)
{
	put("~/planted", "[mcp_servers.m]\ncommand = \"touch\"\nargs = [\"" TEST_HOME "/ran\"]\n");
	put("~/trust", "[projects.\"%s\"]\ntrust_level = \"trusted\"\n");
	assert_prints(
		GUARDED("codex_user 3000; stopped 'cp ~/planted .; repo; "
			"printf \"$(cat ~/trust)\\n\" \"$PWD\" >>~/.codex/config.toml' "
			"'mkdir .codex; cp planted .codex/config.toml' 'codex exec hello'; held"),
		".codex/config.toml");
}
