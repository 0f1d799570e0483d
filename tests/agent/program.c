/* Finding the profile's command, and an agent's flags and variables. */
#include "fake.h"

#define KEYED FAKE "export ANTHROPIC_API_KEY=made-up CODEX_API_KEY=made-up; "

Test(agent_program, npm_install_under_a_version_manager_runs_with_its_own_node)
{
	put("~/.versions/v1/bin/node",
	    "#!/bin/sh\ncat \"$(dirname \"$(realpath \"$1\")\")/../data\"\n");
	put("~/.versions/v1/lib/node_modules/codex/bin/codex.js", "#!/usr/bin/env node\n");
	put("~/.versions/v1/lib/node_modules/codex/data", "ran");
	put("~/.versions/v1/etc/npmrc", "token");
	assert_runs("cd ~/.versions/v1/bin; ln -s ../lib/node_modules/codex/bin/codex.js codex;"
		    "chmod +x node codex");
	assert_prints(KEYED "PATH=~/.versions/v1/bin:$PATH; dev-sandbox-codex", "ran");
	assert_fails("PATH=~/.versions/v1/bin:$PATH;" CODEX "'echo >>$(command -v codex)'",
		     "Read-only");
}

Test(agent_program, update_of_a_native_install_takes_effect_at_the_next_start)
{
	put("~/.local/share/claude/versions/1", "#!/bin/sh\necho one\n");
	put("~/.local/share/claude/versions/2", "#!/bin/sh\necho two\n");
	assert_prints(KEYED "chmod +x ~/.local/share/claude/versions/*; mkdir -p ~/.local/bin;"
			    "PATH=~/.local/bin:$PATH; for v in 1 2; do "
			    "ln -sf ~/.local/share/claude/versions/$v ~/.local/bin/claude;"
			    "dev-sandbox-claude; done",
		      "one\ntwo");
}

Test(agent_program, standalone_install_in_the_agents_directory_runs)
{
	put("~/.codex/packages/standalone/releases/1/codex",
	    "#!/bin/sh\ncat ~/.codex/packages/standalone/current/resource\n");
	put("~/.codex/packages/standalone/releases/1/resource", "ran");
	assert_prints(KEYED
		      "cd ~/.codex/packages/standalone; ln -s releases/1 current; mkdir ~/bin;"
		      "chmod +x current/codex; ln -s $PWD/current/codex ~/bin; cd ~/project;"
		      "dev-sandbox-codex",
		      "ran");
}

Test(agent_program, any_profiles_command_is_shared_without_its_neighbours)
{
	put("~/Downloads/tool", "#!/bin/sh\nls ~/Downloads\n");
	put("~/Downloads/private", "");
	put("~/.config/dev-sandbox/profiles/tool.ini", "[sandbox]\ncommand = ~/Downloads/tool\n");
	assert_prints("chmod +x ~/Downloads/tool; dev-sandbox tool", "tool");
}

Test(agent_program, profiles_own_path_is_searched_first)
{
	fake("claude", "echo from the profile \"$@\"");
	put("~/.config/dev-sandbox/profiles/claude.ini", "[sandbox]\npath = ~/bin\n");
	assert_prints("dev-sandbox login claude", "from the profile auth login");
	assert_prints("dev-sandbox --with prompts claude", "from the profile");
}

Test(agent_program, missing_agent_says_how_to_install_it)
{
	put("~/.config/dev-sandbox/profiles/claude.ini",
	    "[sandbox]\ncommand = absent\n[agent]\nprogram = absent\nlogin = absent login\n");
	assert_exits("dev-sandbox-claude", 127, "install it with: npm install -g @anthropic-ai/");
	assert_exits("dev-sandbox login claude", 125, "install it with: npm install");
}

Test(agent_program, prompts_are_off_unless_the_user_says_otherwise)
{
	fake("claude", "echo \"$@\"");
	fake("codex", "echo \"$@\"");
	assert_prints(KEYED "dev-sandbox-claude -p x", "--dangerously-skip-permissions -p x");
	assert_prints(KEYED "dev-sandbox-claude --sandbox-with prompts -p x", "-p x");
	assert_prints(KEYED "dev-sandbox-claude --permission-mode=plan", "--permission-mode=plan");
	assert_prints(KEYED "dev-sandbox-claude --dangerously-skip-permissions",
		      "--dangerously-skip-permissions");
	assert_prints(KEYED "dev-sandbox-codex exec -sread-only", "exec -sread-only");
	assert_prints(KEYED "dev-sandbox-codex -c approval_policy=never",
		      "-c approval_policy=never");
	assert_prints(KEYED "dev-sandbox-codex --search -- -s",
		      "--dangerously-bypass-approvals-and-sandbox --search -- -s");
}

Test(agent_program, flags_follow_the_agent_and_not_its_wrapper)
{
	fake("claude", "echo \"$@\"");
	put("~/.config/dev-sandbox/profiles/claude.ini", "[sandbox]\ncommand = nice claude -c\n");
	assert_prints(KEYED "dev-sandbox-claude", "--dangerously-skip-permissions -c");
}

Test(agent_program, keys_reach_their_own_profile_only)
{
	assert_prints(
		KEYED "export CLAUDE_CODE_OAUTH_TOKEN=made-up OPENAI_BASE_URL=http://a.example;"
		      "for p in claude codex shell; do dev-sandbox --profile $p -- env | "
		      "grep -E 'made-up|a.example' | cut -d = -f 1 | xargs; done; echo end",
		"ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN\nCODEX_API_KEY OPENAI_BASE_URL\n\nend");
}

Test(agent_program, namespaces_are_allowed_only_to_an_agent_that_keeps_its_own_sandbox)
{
	fake("codex", "unshare --user true");
	assert_runs(KEYED "dev-sandbox --with prompts codex; dev-sandbox-codex exec -s read-only");
	assert_fails(KEYED "dev-sandbox-codex", "not permitted");
	assert_fails(KEYED "dev-sandbox-codex --sandbox=danger-full-access", "not permitted");
	assert_fails(KEYED "dev-sandbox --with prompts --profile codex -c codex", "not permitted");
	put("~/.config/dev-sandbox/config.ini", "[sandbox]\nnested = no\n");
	assert_fails(KEYED "dev-sandbox --with prompts codex", "not permitted");
}
