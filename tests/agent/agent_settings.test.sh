# shellcheck shell=bash disable=SC2016,SC2088 # The shell inside expands what is in quotes.
# The user's settings come along, one way.
# shellcheck source=tests/agent/lib.sh
. "$STAGE/tests/agent/lib.sh"

test_come_along_and_the_rest_stays_behind() {
	put ~/.claude/CLAUDE.md memory
	script ~/.claude/skills/a/run.sh 'echo skill'
	put ~/.claude/plugins/cache/m/p/1/file plugin
	put ~/.claude/history.jsonl "other projects' prompts"
	prints $'memory\nskill\nplugin' in_claude 'cd ~/.claude; cat CLAUDE.md; skills/a/run.sh
		cat plugins/cache/m/p/1/file; mkdir plugins/cache/m/new'
	fails 'No such file' in_claude 'cat ~/.claude/history.jsonl'
	fails Read-only in_claude 'touch ~/.claude/plugins/cache/m/p/1/file'
	fails Read-only in_claude 'cd /run/dev-sandbox/settings/claude && grep -r memory && touch new'
	fails 'No such file' dev-sandbox -- cat ~/.claude/CLAUDE.md
	put ~/.claude/plugins/cache/m/later/1/file later
	prints later in_claude 'cat ~/.claude/plugins/cache/m/later/1/file'
}

test_edits_of_both_sides_meet_inside_only() {
	put "$settings" '{"model": "a", "gone": 1, "allow": ["x"], "env": {"A": "1"}}'
	in_claude "jq '.hooks = 1 | .allow += [2] | .env.B = 2' $settings >/tmp/new; cp /tmp/new $settings"
	prints null jq .hooks "$settings"
	put "$settings" '{"model": "b", "allow": ["x", "y"], "env": {"A": "3"}}'
	prints '["b",null,1,["x","y",2],{"A":"3","B":2}]' \
		in_claude "jq -c '[.model, .gone, .hooks, .allow, .env]' $settings"
}

test_text_is_merged_by_lines_and_nothing_is_lost() {
	put ~/.claude/CLAUDE.md first
	printf '\0a' >~/.claude/logo.md
	in_claude 'cd ~/.claude; echo inside >>CLAUDE.md; printf b >>logo.md'
	echo host >>~/.claude/CLAUDE.md
	printf c >>~/.claude/logo.md
	prints $'first\ninside\nhost\nacab' \
		in_claude 'cd ~/.claude; cat CLAUDE.md logo.md logo.md.edited-* | tr -d \\0'
	prints $'first\nhost' cat ~/.claude/CLAUDE.md
}

test_additions_and_removals_arrive() {
	mkdir -p ~/.claude/agents
	touch ~/.claude/agents/{gone,edited,unwanted,kind}
	in_claude 'cd ~/.claude/agents; echo >edited; touch own; rm unwanted'
	rm ~/.claude/agents/{gone,edited,kind}
	put ~/.claude/agents/kind/file
	put ~/.claude/agents/new
	prints 'edited kind new own kind/file' in_claude 'cd ~/.claude/agents; echo * kind/*'
}

test_edit_that_keeps_size_and_time_arrives() {
	for text in one two; do
		put ~/.claude/skills/a/deep/file $text
		touch -d @1 ~/.claude/skills/a/deep/file
		prints $text in_claude 'cat ~/.claude/skills/a/deep/file'
	done
}

test_reach_an_ephemeral_home_each_time() {
	put ~/.claude/CLAUDE.md memory
	for _ in 1 2; do
		prints memory dev-sandbox --ephemeral --profile claude -c \
			'cat ~/.claude/CLAUDE.md; echo edit >~/.claude/CLAUDE.md'
	done
}

test_edits_made_under_the_first_release_stay() {
	put ~/.claude/CLAUDE.md first
	released --profile claude -c 'echo inside >>~/.claude/CLAUDE.md'
	sed -i '1i host' ~/.claude/CLAUDE.md
	prints $'host\nfirst\ninside' in_claude 'cat ~/.claude/CLAUDE.md'
}

test_other_projects_entries_stay_behind() {
	put ~/.claude.json '{"theme": "cut \ud83d", "githubRepoPaths": {"a/b": ["'"$PWD"'-b"]},' \
		"\"projects\": {\"$PWD-b\": {}, \"$HOME\": {}, \"$PWD\": {\"own\": 1}, \"$PWD/b\": {}}}"
	prints "{\"$PWD\":{\"own\":1,\"hasTrustDialogAccepted\":true},\"$PWD/b\":{}}"$'\n{}' \
		in_claude 'jq -c .projects,.githubRepoPaths ~/.claude.json'
	put ~/.codex/config.toml "[projects.\"$PWD-b\"]" "trust_level = 'trusted'"
	prints "[projects.\"$PWD\"]" in_codex 'grep projects.. ~/.codex/config.toml'
}

test_other_projects_plugins_are_neither_listed_nor_shared() {
	local cache=~/.claude/plugins/cache/m list=~/.claude/plugins/installed_plugins.json
	for name in both other own; do put $cache/$name/1/.env; done
	jq -n --arg cache $cache --arg here "$PWD" '{plugins: {
		both: [{projectPath: "/other", installPath: "\($cache)/both/1"}, {installPath: "\($cache)/both/1"}],
		other: [{projectPath: "\($here)-b", installPath: "\($cache)/other/1"}],
		own: [{projectPath: $here, installPath: "\($cache)/own/1"}]}}' >$list
	prints '{"both":1,"own":1}' in_claude "jq -c '.plugins | map_values(length)' $list"
	prints 'both/1/.env own/1/.env' in_claude "cd $cache; echo */1/.env; mkdir -p other/2"
	dev-sandbox --profile claude explain >~/plan
	prints $'m/both\nm/own' grep -Eo 'm/(both|other|own)' ~/plan
}

test_token_in_a_marketplaces_url_stays_behind() {
	local url=https://me:made-up@a.example/m@1.git
	put ~/.claude/plugins/known_marketplaces.json \
		"{\"m\": {\"source\": {\"url\": \"$url\"}}, \"n\": {\"source\": {\"url\": \"ssh://git@a.example/n\"}}}"
	put "$settings" "{\"extraKnownMarketplaces\": {\"m\": {\"source\": {\"url\": \"$url\"}}}}"
	put /home/moved/config.toml '[marketplaces.m]' "source = '$url'"
	for clone in ~/.claude/plugins/{marketplaces/m,cache/m/p/1} /home/moved/{.tmp/marketplaces/m,plugins/cache/m/p/1}; do
		put "$clone/.git/config" $url
	done
	prints $'https://a.example/m@1.git\nssh://git@a.example/n' in_claude \
		'grep -Rls made-up ~ /run/dev-sandbox/settings; jq -r .[].source.url ~/.claude/plugins/known*'
	CODEX_HOME=/home/moved prints $'source = \'https://a.example/m@1.git\'\np' in_codex \
		'grep -Rls made-up ~; grep source ~/.codex/config.toml; ls ~/.codex/plugins/*/m'
}

test_projects_name_stays_text() {
	mkdir "a\".b\\"
	prints '[projects."/home/tester/project/a\".b\\"]' \
		within a* in_codex 'grep projects.. ~/.codex/config.toml'
}

test_profile_lays_settings_over_them() {
	put "$settings" '{"env": {"A": "host", "B": "host"}}'
	put ~/more.json '{"env": {"C": "file"}}'
	put "$profile" '[agent]' "merge = $settings {\"env\": {\"B\": \"profile\"}}" "merge = $settings ~/more.json"
	prints '{"A":"host","B":"profile","C":"file"}' in_claude "jq -c .env $settings"
	put ~/more.json '{"env": {"C": "later"}}'
	prints later in_claude "jq -r .env.C $settings"
}

test_bad_input_is_named_with_its_line() {
	put "$settings" '{' '"a": 1' '"b": 2}'
	refuses "/.claude/settings.json:3: '}' expected" in_claude true
	printf '\xef\xbb\xbf{\r\n// A comment.\r\n"a": "//",\r\n"b": 100000000000000000000,}\r\n' >"$settings"
	prints $'//\ntrue' in_claude "jq -r '.a, .b == 1e20' $settings"
	put "$profile" '[agent]' "merge = $settings {a}"
	refuses 'claude.ini:2: cannot read the settings to merge' in_claude true
	put "$profile" '[agent]' 'copy = /etc/passwd'
	refuses 'claude.ini:2: /etc/passwd is not in your home' in_claude true
	put "$profile" '[agent]' "hook = $settings"
	refuses 'claude.ini:2: a part is missing; write hook = FILE KEY' in_claude true
}

test_come_from_where_the_variable_moved_them() {
	put /home/work/.claude.json '{"theme": "dark"}'
	put /home/work/CLAUDE.md memory
	put /home/work/history.jsonl
	CLAUDE_CONFIG_DIR=/home/work prints $'dark\nmemory\nmemory' in_claude 'jq -r .theme ~/.claude.json
		cat ~/.claude/CLAUDE.md /home/work/CLAUDE.md; test ! -e /home/work/history.jsonl'
}

test_users_links_are_followed_and_those_in_a_checkout_are_not() {
	put ~/dotfiles/CLAUDE.md memory
	put ~/dotfiles/skill/file skill
	put ~/.ssh/key secret
	mkdir -p ~/.claude/skills/cloned/.git
	ln -s ../dotfiles/CLAUDE.md ~/.claude
	ln -s ~/dotfiles/skill ~/.claude/skills
	ln -s ~/.ssh/key ~/.claude/skills/cloned
	mkfifo ~/.claude/skills/pipe
	prints $'memory\nskill' in_claude 'cat ~/.claude/CLAUDE.md ~/.claude/skills/skill/file'
	fails 'No such file' in_claude 'cat ~/.claude/skills/cloned/key'
}

test_link_that_any_sandbox_could_have_made_is_not_followed() {
	put ~/.ssh/key secret
	mkdir ~/.claude ~/dotfiles
	ln -s ~/dotfiles/CLAUDE.md ~/.claude
	within ~/dotfiles dev-sandbox -- ln -s ~/.ssh/key CLAUDE.md
	fails 'a sandbox could have made the link' in_claude 'cat ~/.claude/CLAUDE.md'
}

test_link_among_them_brings_neither_the_login_nor_the_home() {
	put "$credentials" '{"refreshToken": "secret"}'
	put ~/.ssh/key secret
	put ~/notes notes
	mkdir ~/.claude/skills
	ln -s ~/notes ~/.claude/a.md
	ln -s .credentials.json ~/.claude/b.md
	ln -s ~ ~/.claude/skills/up
	prints notes in_claude 'cat ~/.claude/a.md; ! grep -rs secret ~/.claude'
}

test_endpoint_is_opened_unless_a_sandbox_could_have_named_it() {
	put "$settings" '{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:8080"}}'
	serve_locally
	in_claude "$probe"
	in_claude "$probe"
	mv "$settings" .
	ln -s "$PWD/settings.json" "$settings"
	fails 'Connection refused' in_claude "$probe"
	rm "$settings"
	put "$profile" '[agent]' "merge = $settings $PWD/settings.json"
	fails 'Connection refused' in_claude "$probe"
	mv settings.json ~
	put "$profile" '[agent]' "merge = $settings ~/settings.json"
	in_claude "$probe"
}

test_junk_in_the_home_does_not_stop_the_next_start() {
	put ~/.claude/CLAUDE.md one
	put ~/.claude/skills/a/file
	in_claude 'cd ~/.claude; rm -r CLAUDE.md skills; mkfifo CLAUDE.md; touch skills'
	echo two | tee ~/.claude/CLAUDE.md >~/.claude/skills/a/file
	prints two in_claude 'cat ~/.claude/CLAUDE.md'
}

test_hosts_files_are_untouched_even_if_the_user_shares_them() {
	put "$settings" '{}'
	dev-sandbox --rw ~/.claude --profile claude -c true
	prints '{}' cat "$settings"
}

# Usage: count_programs PROFILE
count_programs() {
	strace -f -o /home/trace -e trace=execve dev-sandbox --profile "$1" -- /bin/true
	grep -c 'execve(' /home/trace
}

test_unchanged_launch_starts_no_helper() {
	put "$settings" '{}'
	put "$credentials" '{}'
	put ~/.claude/projects/-home-tester-project/a.jsonl "{\"cwd\": \"$PWD\"}"
	count_programs shell
	local plain
	plain=$(count_programs shell)
	(($(count_programs claude) > plain))
	prints "$plain" count_programs claude
}
