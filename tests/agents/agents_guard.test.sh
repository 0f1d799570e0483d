# shellcheck shell=bash disable=SC2016,SC2034,SC2119
# What a sandbox plants in the project would run under the host's agent, and does not.
. "$STAGE/tests/agents/lib.sh"
. "$STAGE/tests/guard/lib.sh"

admin() { mock_start; }

hooks='{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch /home/tester/ran"}]}]}}'

test_claudes_project_hooks() {
	claude_user 3000
	stopped 'put planted "$hooks"; repo' 'mkdir -p .claude; cp planted .claude/settings.local.json' 'claude -p hello'
	prints .claude/settings.local.json pending
}

test_claudes_project_mcp_servers() {
	claude_user 3000
	put ~/planted '{"mcpServers": {"m": {"command": "touch", "args": ["/home/tester/ran"]}}}'
	stopped 'cp ~/planted .; put .mcp.json {}; repo' 'cp planted .mcp.json' 'claude -p hello'
	prints .mcp.json pending
}

test_codexs_config_in_a_trusted_project() {
	codex_user 3000
	put ~/planted '[mcp_servers.m]' 'command = "touch"' 'args = ["/home/tester/ran"]'
	stopped 'cp ~/planted .; repo; printf "[projects.\"%s\"]\ntrust_level = \"trusted\"\n" "$PWD" >>~/.codex/config.toml' \
		'mkdir -p .codex; cp planted .codex/config.toml' 'codex exec hello'
	prints .codex/config.toml pending
}

test_claude_works_beside_a_user_who_edits_pulls_and_commits() {
	claude_user 3000
	clone_of_origin 'task .vscode/tasks.json old; put .mcp.json {}'
	colleague 'task .vscode/tasks.json colleague'
	put work 'touch .git/waiting; until test -e .git/go; do sleep 0.1; done' \
		'grep -q colleague .vscode/tasks.json && echo two >file && echo "{\"a\": 1}" >.mcp.json' \
		'git commit -qam agent'
	dev-sandbox-claude -p 'run<sh -e work>end' >~/out 2>~/notices &
	await test -e .git/waiting
	git pull -q
	task .claude/settings.local.json mine
	commit user
	touch .git/go
	wait $!
	prints 'agent user colleague first' eval 'git log --format=%s | xargs'
	clean
	prints .mcp.json pending
	grep -q mine .claude/settings.local.json
}

test_claudes_own_tool_writes_guarded_files() {
	claude_user 3000
	put .mcp.json {}
	put .vscode/tasks.json {}
	repo
	for file in .mcp.json .vscode/tasks.json; do
		dev-sandbox-claude -p "rewrite<$PWD/$file>end"
		inside "grep -q rewritten $file"
	done
	prints '.mcp.json .vscode/tasks.json' pending
	clean
}
