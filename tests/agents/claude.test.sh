# shellcheck shell=bash disable=SC2016,SC2088 # The shell inside expands what is in quotes.
# Claude Code. Several of these pin behaviour that profiles/claude.ini relies on.
# shellcheck source=tests/agents/lib.sh
. "$STAGE/tests/agents/lib.sh"

admin() { mock_start; }

setup() {
	git init -q
	claude_user 3000
}

test_tool_call_edits_the_project_even_on_an_allowlist() {
	prints finished dev-sandbox --net allowlist claude -p 'run<echo $DEV_SANDBOX >made>end'
	prints enabled cat made
}

test_with_prompts_the_tool_call_is_not_made() {
	prints finished dev-sandbox --with prompts claude --permission-mode manual -p 'run<touch made>end'
	test ! -e made
}

# As the Agent SDK starts it for a caller that has canUseTool.
test_caller_that_answers_prompts_is_asked() {
	put ~/.claude/settings.json '{"permissions": {"defaultMode": "default"}}'
	coproc dev-sandbox-claude "$(command -v claude)" --output-format stream-json --verbose \
		--input-format stream-json --permission-prompt-tool stdio >~/events
	echo '{"type": "user", "message": {"role": "user", "content": "run<touch made>end"}}' >&"${COPROC[1]}"
	await grep can_use_tool ~/events
	test ! -e made
	jq -c 'select(.request.subtype == "can_use_tool") | {type: "control_response", response: {
		subtype: "success", request_id, response: {behavior: "allow", updatedInput: .request.input}}}' \
		~/events >~/answer
	cat ~/answer >&"${COPROC[1]}"
	await test -e made
}

test_key_and_local_endpoint_from_variables_or_settings() {
	mock_start_local
	rm ~/.claude/.credentials.json
	export ANTHROPIC_API_KEY=made-up-key
	ANTHROPIC_BASE_URL=http://localhost:8080 prints finished sh -c 'dev-sandbox-claude -p hello 2>&1'
	put ~/.claude/settings.json '{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:8080"}}'
	prints finished sh -c 'dev-sandbox-claude -p hello 2>&1'
	prints $'localhost:8080\n127.0.0.1:8080' requested /v1/messages
}

test_instructions_skills_plugins_and_mcp_servers_come_along() {
	put ~/.claude/CLAUDE.md from-the-memory '@~/notes/style.md'
	put ~/notes/style.md from-the-import
	put ~/CLAUDE.md from-above
	skill_make ~/.claude/skills/from-the-skill
	plugin_make ~/markets/m
	claude plugin marketplace add ~/markets/m
	claude plugin install p@m
	script ~/servers/probe 'echo $DEV_SANDBOX >served'
	claude mcp add --scope user probe -- ~/servers/probe
	for command in claude dev-sandbox-claude; do
		$command -p hello
		for text in from-the-{memory,import,skill,plugin} from-above; do was_shown "$text"; done
	done
	prints enabled cat served
}

test_users_hook_blocks_inside_as_on_the_host() {
	hook_that_blocks >~/.claude/settings.json
	for command in 'claude --dangerously-skip-permissions' dev-sandbox-claude; do
		$command -p 'run<touch made>end'
		was_shown the-hook-said-no
		test ! -e made
	done
}

test_paths_in_its_flags_work() {
	put ~/lib/file content
	script ~/servers/probe 'touch served'
	put ~/servers.json "{\"mcpServers\": {\"a\": {\"command\": \"$HOME/servers/probe\"}}}"
	dev-sandbox-claude --add-dir ../lib --mcp-config ~/servers.json -p 'run<cp ../lib/file ../lib/copy>end'
	test -e ~/lib/copy -a -e served
}

test_can_call_codex_and_be_called() {
	codex_user 3000
	dev-sandbox --with codex claude -p 'run<codex exec hello </dev/null >answer>end'
	prints finished cat answer
	prints finished dev-sandbox --with claude -- claude -p hello
	rm answer
	dev-sandbox --with claude codex exec 'run<claude -p hello </dev/null >answer>end'
	prints finished cat answer
}

test_conversation_continues_on_either_side() {
	dev-sandbox-claude -p 'first-inside run<true>end'
	claude -c -p second-outside
	was_shown first-inside
	dev-sandbox-claude -c -p third
	was_shown second-outside
	claude -p fourth-outside
	dev-sandbox-claude -c -p fifth
	was_shown fourth-outside
}

test_linked_work_tree_has_the_same_memory() {
	git -c user.name=a -c user.email=a@a commit -q --allow-empty -m a
	git worktree add -q ~/fix
	put ~/.claude/projects/-home-tester-project/memory/MEMORY.md from-the-main-tree
	for command in claude dev-sandbox-claude; do
		within ~/fix $command -p hello
		was_shown from-the-main-tree
	done
}

test_long_and_foreign_paths_get_the_same_slug() {
	local directory
	directory=~/$(printf 'é😀 %.0s' {1..30})/$(printf 'x%.0s' {1..150})
	mkdir -p "$directory"
	cd "$directory" || return
	claude -p first-outside
	dev-sandbox-claude -c -p second
	was_shown first-outside
	dev-sandbox-claude -p third-inside
	claude -c -p fourth
	was_shown third-inside
}

test_terminal_reaches_the_prompt_and_survives_its_keys() {
	rm ~/.claude.json
	term_start
	term_type dev-sandbox-claude
	term_await 'bypass permissions on'
	term_survives
}

test_nothing_at_exit_leads_out_with_prompts_off() {
	term_start
	term_type 'dev-sandbox --net allowlist claude'
	term_await 'bypass permissions on'
	term_prompt /login
	term_await 'run dev-sandbox login claude'
	term_prompt first-inside
	term_await finished
	term_prompt /exit
	term_await 'to continue, run'
	term_await '^host[$]$'
	fails '' term_shows dangerously
	[[ $(last_line) == 'dev-sandbox --net allowlist claude --resume '* ]]
	term_type "clear; $(last_line)"
	term_await first-inside
	term_await 'bypass permissions on'
}

test_hint_is_harmless_in_versions_that_take_no_command_for_it() {
	term_start
	term_type 'dev-sandbox --unsetenv CLAUDE_CODE_RESUME_HINT_COMMAND claude'
	term_await 'bypass permissions on'
	term_prompt hello
	term_await finished
	term_prompt /exit
	term_await '^claude --resume'
}

test_mode_of_a_conversation_inside_is_not_the_hosts() {
	put ~/.claude.json "{\"hasCompletedOnboarding\": true, \"projects\": {\"$PWD\": {\"hasTrustDialogAccepted\": true}}}"
	term_start
	term_type 'dev-sandbox-claude --permission-mode acceptEdits'
	term_await 'accept edits on'
	term_prompt first-inside
	term_await finished
	term_prompt /exit
	term_await 'to continue, run'
	term_type 'clear; claude -c'
	term_await first-inside
	term_await 'mode on'
	fails '' term_shows 'accept edits'
}

test_expired_login_is_renewed_before_the_start_without_running_hooks() {
	put ~/.claude/settings.json '{"hooks": {"SessionStart": [{"hooks": [{"type": "command",' \
		'"command": "touch /home/hooked; touch hooked-inside"}]}]}}'
	claude_user -100
	prints finished sh -c 'dev-sandbox-claude -p hello 2>&1'
	prints granted cat /home/mock/grants
	test -e hooked-inside -a ! -e /home/hooked
	grep -q made-up-refresh-1 ~/.claude/.credentials.json
}

test_two_sandboxes_and_the_host_outlive_a_rotation() {
	prints granted rotate claude ~/.claude/.credentials.json -p
}

test_rotation_works_without_the_broker() {
	DEV_SANDBOX_ARGS=--no-broker prints granted rotate claude ~/.claude/.credentials.json -p
}

test_login_and_mcp_header_work_and_are_nowhere_inside() {
	claude mcp add --scope user --transport http remote https://claude.ai/mcp \
		--header 'Authorization: Bearer made-up-for-mcp'
	released claude -p hello
	rm /home/mock/mcp
	prints finished dev-sandbox-claude -p "$gather"
	not_gathered "$(jq -r .claudeAiOauth.accessToken ~/.claude/.credentials.json)" made-up-{refresh,for-mcp}
	prints 'Bearer made-up-for-mcp' sort -u /home/mock/mcp
}

test_key_works_and_is_nowhere_inside() {
	rm ~/.claude/.credentials.json
	export ANTHROPIC_API_KEY=made-up-key
	put ~/.claude.json '{"customApiKeyResponses": {"approved": ["made-up-key"]}}'
	prints finished dev-sandbox-claude -p "$gather"
	not_gathered made-up-key
}

test_key_that_was_approved_on_the_host_is_not_asked_about() {
	export ANTHROPIC_API_KEY=sk-ant-api03-made-up-0123456789abcdefghij
	put ~/.claude.json '{"customApiKeyResponses": {"approved": ["0123456789abcdefghij"]}}'
	term_start
	term_type dev-sandbox-claude
	term_await 'bypass permissions on'
}

test_login_is_the_agents_own_and_serves_the_next_start() {
	rm ~/.claude/.credentials.json
	term_start
	term_type dev-sandbox-claude
	term_await 'Log in now'
	term_type y
	term_await 'Paste code'
	term_type 'made-up-code#state'
	term_await 'bypass permissions on'
	term_prompt 'run<touch made>end'
	await test -e made
	grep -q made-up-refresh ~/.claude/.credentials.json
}
