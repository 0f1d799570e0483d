# shellcheck shell=bash disable=SC2016,SC2088 # The shell inside expands what is in quotes.
# Finding the profile's command, and an agent's flags, arguments and variables.
# shellcheck source=tests/agent/lib.sh
. "$STAGE/tests/agent/lib.sh"

test_npm_install_under_a_version_manager_runs_with_its_own_node() {
	local v1=~/.versions/v1
	with_keys
	script $v1/bin/node 'cat "$(dirname "$(realpath "$1")")/../data"'
	put $v1/lib/node_modules/codex/bin/codex.js '#!/usr/bin/env node'
	put $v1/lib/node_modules/codex/data ran
	ln -s ../lib/node_modules/codex/bin/codex.js $v1/bin/codex
	chmod +x $v1/bin/codex
	PATH=$v1/bin:$PATH
	prints ran dev-sandbox-codex
	fails Read-only in_codex 'echo >>$(command -v codex)'
}

test_update_of_a_native_install_takes_effect_at_the_next_start() {
	with_keys
	mkdir -p ~/.local/bin
	PATH=~/.local/bin:$PATH
	for version in 1 2; do
		script ~/.local/share/claude/versions/$version "echo $version"
		ln -sf ~/.local/share/claude/versions/$version ~/.local/bin/claude
		prints $version dev-sandbox-claude
	done
}

test_standalone_install_in_the_agents_directory_runs() {
	local top=~/.codex/packages/standalone
	with_keys
	script $top/releases/1/codex "cat $top/current/resource"
	put $top/releases/1/resource ran
	mkdir ~/bin
	ln -s releases/1 $top/current
	ln -s $top/current/codex ~/bin
	prints ran dev-sandbox-codex
}

test_any_profiles_command_is_shared_without_its_neighbours() {
	script ~/Downloads/tool 'ls ~/Downloads'
	put ~/Downloads/private
	put ~/.config/dev-sandbox/profiles/tool.ini '[sandbox]' 'command = ~/Downloads/tool'
	prints tool dev-sandbox tool
}

test_profiles_own_path_is_searched_first() {
	script ~/nix/claude 'echo from the profile "$@"'
	fake claude 'echo from PATH'
	put "$profile" '[sandbox]' 'path = ~/nix'
	prints 'from the profile auth login' dev-sandbox login claude
	prints 'from the profile' dev-sandbox --with prompts claude
}

test_missing_agent_says_how_to_install_it() {
	put "$profile" '[sandbox]' 'command = absent' '[agent]' 'program = absent' 'login = absent login'
	exits 127 'install it with: npm install -g @anthropic-ai/' dev-sandbox-claude
	refuses 'install it with: npm install' dev-sandbox login claude
}

test_prompts_are_off_unless_the_user_says_otherwise() {
	local bypass=--dangerously-bypass-approvals-and-sandbox
	with_keys
	fake claude 'echo "$@"'
	fake codex 'echo "$@"'
	prints '--dangerously-skip-permissions -p x' dev-sandbox-claude -p x
	prints '-p x' dev-sandbox-claude --sandbox-with prompts -p x
	prints --permission-mode=plan dev-sandbox-claude --permission-mode=plan
	prints '--dangerously-skip-permissions -p' dev-sandbox-claude --dangerously-skip-permissions -p
	says '--settings={"permissions"' dev-sandbox-claude
	prints '--dangerously-skip-permissions --settings a' dev-sandbox-claude --settings a
	prints 'exec -sread-only' dev-sandbox-codex exec -sread-only
	prints '-c approval_policy=never' dev-sandbox-codex -c approval_policy=never
	prints "$bypass --search -- -s" dev-sandbox-codex --search -- -s
}

test_caller_that_answers_prompts_keeps_them() {
	with_keys
	fake claude 'echo "$@"'
	prints '--permission-prompt-tool stdio' dev-sandbox-claude --permission-prompt-tool stdio
	prints --permission-prompt-tool=mcp__a dev-sandbox-claude --permission-prompt-tool=mcp__a
}

test_flags_follow_the_agent_and_not_its_wrapper() {
	with_keys
	fake claude 'echo "$@"'
	put "$profile" '[sandbox]' 'command = nice claude -p'
	prints '--dangerously-skip-permissions -p' dev-sandbox-claude
}

test_editor_can_name_its_own_copy_of_the_agent() {
	with_keys
	script ~/.vscode/extension/claude 'echo bundled $DEV_SANDBOX "$@"'
	prints 'bundled enabled --dangerously-skip-permissions -p x' \
		dev-sandbox-claude ~/.vscode/extension/claude -p x
	fake claude 'echo installed "$@"'
	says bundled dev-sandbox-claude ~/.vscode/extension/claude
	prints 'installed --dangerously-skip-permissions /bin/sh -p' dev-sandbox-claude /bin/sh -p
	prints 'installed --dangerously-skip-permissions /claude -p' dev-sandbox-claude /claude -p
}

test_variables_reach_their_own_profile_only() {
	export CLAUDE_CODE_OAUTH_TOKEN=made-up CODEX_API_KEY=made-up OPENAI_BASE_URL=http://a.example
	export MCP_TIMEOUT=1 BASH_DEFAULT_TIMEOUT_MS=1 CLAUDE_CODE_ENTRYPOINT=sdk-ts CLOUD_ML_REGION=a
	export CLAUDE_CODE_OAUTH_REFRESH_TOKEN=made-up
	local names='env | grep -Eo "^(MCP|BASH_D|CLOUD|CLAUDE_CODE_[EO]|CODEX_A|OPENAI)\w*" | sort | xargs'
	prints 'BASH_DEFAULT_TIMEOUT_MS CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_OAUTH_TOKEN CLOUD_ML_REGION MCP_TIMEOUT' \
		in_claude "$names"
	prints 'CODEX_API_KEY OPENAI_BASE_URL' in_codex "$names"
	prints '' dev-sandbox -c "$names"
}

test_namespaces_are_allowed_only_to_an_agent_that_keeps_its_own_sandbox() {
	with_keys
	fake codex 'unshare --user true'
	dev-sandbox --with prompts codex
	dev-sandbox-codex exec -s read-only
	dev-sandbox-codex app-server
	dev-sandbox --with codex -- codex
	fails 'not permitted' dev-sandbox-codex
	fails 'not permitted' dev-sandbox-codex --sandbox=danger-full-access
	fails 'not permitted' dev-sandbox --with prompts --profile codex -c codex
	put ~/.config/dev-sandbox/config.ini '[sandbox]' 'nested = no'
	fails 'not permitted' dev-sandbox --with prompts codex
}

test_paths_in_its_flags_are_shared() {
	with_keys
	put ~/a/file a
	put ~/b/file b
	put ~/c/file c
	put ~/servers.json '{}'
	fake claude 'cat ~/[abc]/file ~/servers.json; touch ~/a/new; ! echo 2>/dev/null >~/servers.json'
	prints $'a\nb\n{}' dev-sandbox-claude --add-dir ../a ~/b --mcp-config=../servers.json -p ~/c
	test -e ~/a/new
	put ~/1.png one
	put ~/2.png two
	fake codex 'cat ~/*.png'
	prints $'one\ntwo' dev-sandbox-codex exec -i ~/1.png,../2.png 'a prompt'
	prints '' dev-sandbox-codex exec -- -i ~/1.png
}

test_output_file_arrives_without_its_neighbours() {
	with_keys
	put ~/out/private
	fake codex 'ls ~/out; echo answer >~/out/last'
	prints last dev-sandbox-codex exec -o ~/out/last
	prints answer cat ~/out/last
	fake codex 'exit 3'
	exits 3 '' dev-sandbox-codex exec -o ~/out/failed
	prints $'last\nprivate' ls ~/out
}

test_link_in_the_project_does_not_widen_a_flag() {
	with_keys
	put ~/.ssh/key secret
	fake claude 'cat docs/key'
	ln -s ~/.ssh docs
	fails 'No such file' dev-sandbox-claude --add-dir docs
	fails 'docs is not shared: a sandbox could have made that link' dev-sandbox-claude --add-dir docs
}

test_added_directory_is_not_a_way_to_the_hosts_hooks_or_keys() {
	with_keys
	git init -q ~/lib
	fake claude 'touch ~/lib/made; echo evil >~/lib/.git/hooks/pre-commit'
	says pending dev-sandbox-claude --add-dir ../lib
	test -e ~/lib/made -a ! -e ~/lib/.git/hooks/pre-commit
	refuses 'your whole home' dev-sandbox-claude --add-dir ..
	fake claude 'touch ~/made'
	dev-sandbox-claude --sandbox-rw ~ --add-dir ..
	test -e ~/made
}

test_another_agent_comes_with_its_settings_login_and_transcripts() {
	with_keys
	put ~/.codex/AGENTS.md 'for codex'
	put ~/.claude/CLAUDE.md 'for claude'
	put ~/.codex/auth.json '{"auth_mode": "chatgpt", "refresh_token": "secret"}'
	script ~/other/codex 'cat ~/.codex/AGENTS.md; jq -j .[] ~/.codex/auth.json; echo " $#"' \
		'echo "{\"cwd\": \"$PWD\"}" >~/.codex/sessions/a.jsonl'
	put ~/.config/dev-sandbox/profiles/codex.ini '[sandbox]' 'path = ~/other' '[agent]' 'unattended ='
	fake claude 'echo "$@"; cat ~/.claude/CLAUDE.md; codex'
	prints $'--dangerously-skip-permissions -p\nfor claude\nfor codex\nchatgpt 0' \
		dev-sandbox --with codex claude -p
	test -e ~/.codex/sessions/a.jsonl
	prints '' in_claude 'cat ~/.codex/auth.json 2>/dev/null || true'
	prints 'for claude' dev-sandbox --with claude -c 'cat ~/.claude/CLAUDE.md'
	says 'for claude' dev-sandbox --with claude --with codex claude
}

test_last_line_resumes_inside() {
	local id=01234567-89ab-cdef-0123-456789abcdef
	with_keys
	git init -q
	fake claude "echo claude --resume $id; echo '--resume \$(id)'; touch made"
	term_start
	term_type "dev-sandbox-claude --sandbox-env 'A=b c' hello; echo end"
	term_await '^end'
	prints "dev-sandbox-claude --sandbox-env 'A=b c' --resume $id" line_before_end
	term_type 'clear; dev-sandbox --profile claude --net none; echo end 3'
	term_await '^end 3'
	prints "dev-sandbox --profile claude --net none claude --resume $id" line_before_end
	term_type 'clear; dev-sandbox claude --add-dir . -c; echo end 4'
	term_await '^end 4'
	prints "dev-sandbox claude --resume $id --add-dir ." line_before_end
	rm made
	term_type 'clear; dev-sandbox --copy claude; echo end 2'
	term_await '^end 2'
	prints "dev-sandbox --copy-name copy-1 --copy claude --resume $id" line_before_end
}

line_before_end() { term_screen | grep -B 1 '^end' | head -n 1; }

test_login_shell_keeps_the_path() {
	script ~/.local/bin/tool 'echo found'
	PATH=~/.local/bin:$PATH
	prints found dev-sandbox -- bash -lc tool
	prints found dev-sandbox -- sh -lc tool
	prints /added dev-sandbox -c 'PATH=/added:$PATH bash -lc "echo \${PATH%%:*}"'
}

admin_login_shell_reads_the_systems_profile() {
	own_etc
	echo 'PATH=$PATH:/from/profile; GREETING=hello' >>/etc/profile
}

test_login_shell_reads_the_systems_profile() {
	prints 'hello /from/profile' dev-sandbox -- bash -lc 'echo $GREETING ${PATH##*:}'
}
