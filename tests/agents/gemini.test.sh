# shellcheck shell=bash disable=SC2016,SC2088 # The shell inside expands what is in quotes.
# Gemini CLI, for which there is a profile and no code.
# shellcheck source=tests/agents/lib.sh
. "$STAGE/tests/agents/lib.sh"

admin() { mock_start; }

setup() { git init -q; }

gemini=(dev-sandbox --net allowlist gemini -m gemini-2.5-flash)

test_tool_call_edits_the_project_with_the_users_instructions() {
	put ~/.gemini/GEMINI.md from-the-memory
	GEMINI_API_KEY=made-up-key prints finished "${gemini[@]}" -p 'run<hostname >made>end'
	was_shown from-the-memory
	prints sandbox cat made
}

test_key_in_its_env_file_works_and_is_nowhere_inside() {
	put ~/.gemini/.env '# Mine.' 'GEMINI_API_KEY="made-up-key"'
	prints finished "${gemini[@]}" -p "$gather"
	not_gathered made-up-key
}

test_terminal_reaches_the_prompt() {
	put ~/.gemini/settings.json '{' "// The user's answer." \
		'"security": {"auth": {"selectedType": "gemini-api-key"}}}'
	term_start
	term_type "GEMINI_API_KEY=made-up-key ${gemini[*]}"
	term_await 'Type your message'
	term_prompt 'run<touch made>end'
	await test -e made
}

test_expired_login_is_renewed_on_the_host() {
	put ~/.gemini/oauth_creds.json "$(mock login gemini -100)"
	dev-sandbox gemini mcp list || true
	prints granted cat /home/mock/grants
	prints true jq '.expiry_date > now * 1000' ~/.gemini/oauth_creds.json
	prints '""' dev-sandbox --profile gemini -- jq .refresh_token ~/.gemini/oauth_creds.json
}
