/* The user's settings come along, one way. */
#include "fake.h"

#define SETTINGS "~/.claude/settings.json"
#define EDIT(filter) "jq \"" filter "\" " SETTINGS " >/tmp/new && cp /tmp/new " SETTINGS

Test(agent_settings, come_along_and_the_rest_stays_behind)
{
	put("~/.claude/CLAUDE.md", "memory\n");
	put("~/.claude/skills/a/run.sh", "#!/bin/sh\necho skill\n");
	put("~/.claude/plugins/cache/m/p/1/file", "plugin\n");
	put("~/.claude/history.jsonl", "other projects' prompts");
	assert_prints("chmod +x ~/.claude/skills/a/run.sh;" CLAUDE
		      "'cd ~/.claude; cat CLAUDE.md; skills/a/run.sh; cat plugins/cache/m/p/1/file;"
		      "mkdir plugins/cache/m/new'",
		      "memory\nskill\nplugin");
	assert_fails(CLAUDE "'cat ~/.claude/history.jsonl'", "No such file");
	assert_fails(CLAUDE "'touch ~/.claude/plugins/cache/m/p/1/file'", "Read-only");
	assert_fails("dev-sandbox -- cat ~/.claude/CLAUDE.md", "No such file");
}

Test(agent_settings, edits_of_both_sides_meet_inside_only)
{
	put(SETTINGS,
	    "{\"model\": \"a\", \"gone\": 1, \"allow\": [\"x\"], \"env\": {\"A\": \"1\"}}");
	assert_runs(CLAUDE "'" EDIT(".hooks = 1 | .allow += [2] | .env.B = 2") "'");
	assert_prints("jq -c .hooks " SETTINGS, "null");
	put(SETTINGS, "{\"model\": \"b\", \"allow\": [\"x\", \"y\"], \"env\": {\"A\": \"3\"}}");
	assert_prints(CLAUDE "'jq -c \"[.model, .gone, .hooks, .allow, .env]\" " SETTINGS "'",
		      "[\"b\",null,1,[\"x\",\"y\",2],{\"A\":\"3\",\"B\":2}]");
}

Test(agent_settings, text_is_merged_by_lines_and_nothing_is_lost)
{
	put("~/.claude/CLAUDE.md", "first\n");
	assert_runs("printf '\\0a' >~/.claude/logo.md;" CLAUDE
		    "'cd ~/.claude; echo inside >>CLAUDE.md; printf b >>logo.md';"
		    "echo host >>~/.claude/CLAUDE.md; printf c >>~/.claude/logo.md");
	assert_prints(CLAUDE "'cd ~/.claude; cat CLAUDE.md logo.md logo.md.edited-* | tr -d \\\\0'",
		      "first\ninside\nhost\nacab");
	assert_prints("cat ~/.claude/CLAUDE.md", "first\nhost");
}

Test(agent_settings, additions_and_removals_arrive)
{
	assert_runs(
		"mkdir -p ~/.claude/commands; cd ~/.claude/commands; touch gone edited unwanted kind");
	assert_runs(CLAUDE "'cd ~/.claude/commands; echo >edited; touch own; rm unwanted'");
	assert_runs("cd ~/.claude/commands; rm gone edited kind; mkdir kind; touch new kind/file");
	assert_prints(CLAUDE "'cd ~/.claude/commands; echo * kind/*'",
		      "edited kind new own kind/file");
}

Test(agent_settings, edit_that_keeps_size_and_time_arrives)
{
	put("~/.claude/skills/a/deep/file", "one");
	assert_prints("f=~/.claude/skills/a/deep/file; touch -d @1 $f;" CLAUDE "\"cat $f\";"
		      "printf two >$f; touch -d @1 $f;" CLAUDE "\"cat $f\"",
		      "onetwo");
}

Test(agent_settings, reach_an_ephemeral_home_each_time)
{
	put("~/.claude/CLAUDE.md", "memory\n");
	assert_prints("for i in 1 2; do dev-sandbox --ephemeral --profile claude -c "
		      "'cat ~/.claude/CLAUDE.md; echo edit >~/.claude/CLAUDE.md'; done",
		      "memory\nmemory");
}

Test(agent_settings, other_projects_entries_stay_behind)
{
	put("~/.claude.json",
	    "{\"theme\": \"cut \\ud83d\", \"githubRepoPaths\": {\"a/b\": [\"/home/tester/project-b\"]},"
	    "\"projects\": {\"/home/tester/project-b\": {}, \"/home/tester\": {},"
	    "\"/home/tester/project\": {\"own\": 1}, \"/home/tester/project/b\": {}}}");
	assert_prints(CLAUDE "'jq -c \".projects, .githubRepoPaths\" ~/.claude.json'",
		      "{\"/home/tester/project\":{\"own\":1,\"hasTrustDialogAccepted\":true},"
		      "\"/home/tester/project/b\":{}}\n{}");
	put("~/.codex/config.toml",
	    "[projects.\"/home/tester/project-b\"]\ntrust_level = 'trusted'\n");
	assert_prints(CODEX "'grep projects.. ~/.codex/config.toml'",
		      "[projects.\"/home/tester/project\"]");
}

Test(agent_settings, other_projects_plugins_are_not_listed)
{
	put("~/.claude/plugins/installed_plugins.json",
	    "{\"plugins\": {\"a\": [{\"projectPath\": \"/other\"}, {\"scope\": \"user\"}],"
	    "\"b\": [{\"projectPath\": \"" TEST_PROJECT "-b\"}],"
	    "\"c\": [{\"projectPath\": \"" TEST_PROJECT "\"}]}}");
	assert_prints(CLAUDE "'jq -c .plugins ~/.claude/plugins/installed_plugins.json'",
		      "{\"a\":[{\"scope\":\"user\"}],\"c\":[{\"projectPath\":\"" TEST_PROJECT
		      "\"}]}");
}

Test(agent_settings, other_projects_plugins_are_not_shared)
{
#define IN_CACHE(name) "\"installPath\": \"" TEST_HOME "/.claude/plugins/cache/m/" name "/1\""
	put("~/.claude/plugins/installed_plugins.json",
	    "{\"plugins\": {\"both\": [{\"projectPath\": \"/other\", " IN_CACHE("both") "}, {" IN_CACHE(
		    "both") "}],"
			    "\"other\": [{\"projectPath\": \"/other\", " IN_CACHE(
				    "other") "}],"
					     "\"own\": [{\"projectPath\": \"" TEST_PROJECT
					     "\", " IN_CACHE("own") "}]}}");
	assert_prints("for p in ~/.claude/plugins/cache/m/{both,other,own}/1; do mkdir -p $p/.git; "
		      "touch $p/.env; done; for i in 1 2; do " CLAUDE
		      "'cd ~/.claude/plugins/cache/m; echo */1/.env; mkdir -p other/2'; done",
		      "both/1/.env own/1/.env\nboth/1/.env own/1/.env");
}

Test(agent_settings, token_in_a_marketplaces_url_stays_behind)
{
#define URL "https://me:made-up@a.example/m@1.git"
	put("~/.claude/plugins/known_marketplaces.json",
	    "{\"m\": {\"source\": {\"url\": \"" URL "\"}},"
	    "\"n\": {\"source\": {\"url\": \"ssh://git@a.example/n\"}}}");
	put(SETTINGS,
	    "{\"extraKnownMarketplaces\": {\"m\": {\"source\": {\"url\": \"" URL "\"}}}}");
	put("~/.claude/plugins/marketplaces/m/.git/config", URL);
	put("~/.claude/plugins/cache/m/p/1/.git/config", URL);
	put("/home/moved/config.toml", "[marketplaces.m]\nsource = '" URL "'\n");
	put("/home/moved/.tmp/marketplaces/m/.git/config", URL);
	put("/home/moved/plugins/cache/m/p/1/.git/config", URL);
	assert_prints(CLAUDE "'grep -Rls made-up ~ /run/dev-sandbox/settings;"
			     "jq -r .[].source.url ~/.claude/plugins/known*'",
		      "https://a.example/m@1.git\nssh://git@a.example/n");
	assert_prints(
		"CODEX_HOME=/home/moved " CODEX
		"'grep -Rls made-up ~; grep source ~/.codex/config.toml; ls ~/.codex/plugins/*/m'",
		"source = 'https://a.example/m@1.git'\np");
}

Test(agent_settings, projects_name_stays_text)
{
	assert_prints("mkdir 'a\".b\\'; cd a*;" CODEX "'grep projects.. ~/.codex/config.toml'",
		      "[projects.\"/home/tester/project/a\\\".b\\\\\"]");
}

Test(agent_settings, profile_lays_settings_over_them)
{
	put(SETTINGS, "{\"env\": {\"A\": \"host\", \"B\": \"host\"}}");
	put("~/more.json", "{\"env\": {\"C\": \"file\"}}");
	put("~/.config/dev-sandbox/profiles/claude.ini",
	    "[agent]\nmerge = " SETTINGS " {\"env\": {\"B\": \"profile\"}}\n"
	    "merge = " SETTINGS " ~/more.json\n");
	assert_prints(CLAUDE "'jq -c .env " SETTINGS "'",
		      "{\"A\":\"host\",\"B\":\"profile\",\"C\":\"file\"}");
	put("~/more.json", "{\"env\": {\"C\": \"later\"}}");
	assert_prints(CLAUDE "'jq -r .env.C " SETTINGS "'", "later");
}

Test(agent_settings, bad_input_is_named_with_its_line)
{
	put(SETTINGS, "{\n\"a\": 1\n\"b\": 2}");
	assert_exits(CLAUDE "true", 125, "/.claude/settings.json:3: '}' expected");
	put(SETTINGS, "\xef\xbb\xbf{\r\n// A comment.\r\n\"a\": \"//\",\r\n}\r\n");
	assert_prints(CLAUDE "'jq -r .a " SETTINGS "'", "//");
	put("~/.config/dev-sandbox/profiles/claude.ini", "[agent]\nmerge = " SETTINGS " {a}\n");
	assert_exits(CLAUDE "true", 125, "claude.ini:2: cannot read the settings to merge");
	put("~/.config/dev-sandbox/profiles/claude.ini", "[agent]\ncopy = /etc/passwd\n");
	assert_exits(CLAUDE "true", 125, "claude.ini:2: /etc/passwd is not in your home");
}

Test(agent_settings, number_beyond_64_bits_is_not_bad_input)
{
	put("~/.claude.json", "{\"a\": 100000000000000000000, \"b\": 1}");
	assert_prints(CLAUDE "'jq \".a == 1e20 and .b == 1\" ~/.claude.json'", "true");
}

Test(agent_settings, come_from_where_the_variable_moved_them)
{
	put("/home/work/.claude.json", "{\"theme\": \"dark\"}");
	put("/home/work/CLAUDE.md", "memory\n");
	put("/home/work/history.jsonl", "");
	assert_prints(
		"CLAUDE_CONFIG_DIR=/home/work " CLAUDE "'jq -r .theme ~/.claude.json;"
		"cat ~/.claude/CLAUDE.md /home/work/CLAUDE.md; test ! -e /home/work/history.jsonl'",
		"dark\nmemory\nmemory");
}

Test(agent_settings, users_links_are_followed_and_those_in_a_checkout_are_not)
{
	put("~/dotfiles/CLAUDE.md", "memory\n");
	put("~/dotfiles/skill/file", "skill\n");
	put("~/.ssh/key", "secret");
	assert_runs(
		"mkdir -p ~/.claude/skills/cloned/.git; cd ~/.claude; ln -s ../dotfiles/CLAUDE.md .;"
		"ln -s ~/dotfiles/skill skills; ln -s ~/.ssh/key skills/cloned; mkfifo skills/pipe");
	assert_prints(CLAUDE "'cat ~/.claude/CLAUDE.md ~/.claude/skills/skill/file'",
		      "memory\nskill");
	assert_fails(CLAUDE "'cat ~/.claude/skills/cloned/key'", "No such file");
}

Test(agent_settings, link_that_any_sandbox_could_have_made_is_not_followed)
{
	put("~/.ssh/key", "secret");
	assert_runs(
		"mkdir -p ~/.claude ~/dotfiles; ln -s ~/dotfiles/CLAUDE.md ~/.claude; cd ~/dotfiles;"
		"dev-sandbox -- ln -s ~/.ssh/key CLAUDE.md");
	assert_fails(CLAUDE "'cat ~/.claude/CLAUDE.md'", "a sandbox could have made the link");
}

Test(agent_settings, endpoint_is_opened_unless_a_sandbox_could_have_named_it)
{
	const char *probe = CLAUDE "'exec 3<>/dev/tcp/127.0.0.1/8080'";

	put(SETTINGS, "{\"env\": {\"ANTHROPIC_BASE_URL\": \"http://127.0.0.1:8080\"}}");
	assert_runs("python3 -m http.server -b 127.0.0.1 8080 >/dev/null 2>&1 &"
		    "await 'ss -ltn | grep 8080'");
	assert_runs(probe);
	assert_runs(probe);
	assert_runs("mv " SETTINGS " .; ln -s $PWD/settings.json " SETTINGS);
	assert_fails(probe, "Connection refused");
}

Test(agent_settings, junk_in_the_home_does_not_stop_the_next_start)
{
	put("~/.claude/CLAUDE.md", "one\n");
	put("~/.claude/skills/a/file", "");
	assert_runs(CLAUDE
		    "'cd ~/.claude; rm -r CLAUDE.md skills; mkfifo CLAUDE.md; touch skills'");
	assert_prints("echo two | tee ~/.claude/CLAUDE.md >~/.claude/skills/a/file;" CLAUDE
		      "'cat ~/.claude/CLAUDE.md'",
		      "two");
}

Test(agent_settings, hosts_files_are_untouched_even_if_the_user_shares_them)
{
	put(SETTINGS, "{}");
	assert_prints("dev-sandbox --rw ~/.claude --profile claude -c true; cat " SETTINGS, "{}");
}

Test(agent_settings, unchanged_launch_starts_no_helper)
{
	put(SETTINGS, "{}");
	put("~/.claude/.credentials.json", "{}");
	put("~/.claude/projects/-home-tester-project/a.jsonl", "{\"cwd\": \"" TEST_PROJECT "\"}\n");
	assert_runs(
		"programs() { strace -f -o /home/trace -e trace=execve dev-sandbox --profile $1 -- "
		"/bin/true; grep -c 'execve(' /home/trace; }; programs shell; plain=$(programs shell);"
		"test $(programs claude) -gt $plain; test $(programs claude) = $plain");
}
