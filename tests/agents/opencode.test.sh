# shellcheck shell=bash disable=SC2016,SC2088 # The shell inside expands what is in quotes.
# OpenCode, for which there is a profile and no code.
# shellcheck source=tests/agents/lib.sh
. "$STAGE/tests/agents/lib.sh"

admin() { mock_start; }

setup() {
	git init -q
	put ~/.config/opencode/opencode.jsonc '{ // Mine.' \
		'"model": "anthropic/claude-sonnet-4-5", "permission": {"bash": "ask"}}'
	put ~/.local/share/opencode/auth.json '{"anthropic": {"type": "api", "key": "made-up-key"}}'
}

test_tool_call_runs_unasked_with_the_users_instructions_and_without_the_key() {
	put ~/.config/opencode/AGENTS.md from-the-memory
	prints finished dev-sandbox --net allowlist opencode run "$gather"
	was_shown from-the-memory
	not_gathered made-up-key
}

test_with_prompts_the_tool_call_is_not_made() {
	dev-sandbox --with prompts opencode run 'run<touch made>end' || true
	grep -q 'touch made' /home/mock/prompts
	test ! -e made
}

test_other_commands_work() {
	says anthropic/claude dev-sandbox opencode models anthropic
}

test_terminal_reaches_the_prompt_and_the_last_line_resumes() {
	term_start
	term_type 'dev-sandbox opencode'
	term_await 'Ask anything'
	term_prompt 'run<touch made>end'
	await test -e made
	term_await finished
	term_prompt /exit
	term_await '^dev-sandbox opencode -s ses_'
}
