/* dev-sandbox sessions */
#include "web.h"

#define ID_1 "00000001-0000-4000-8000-000000000000"
#define ID_2 "00000002-0000-4000-8000-000000000000"
#define ID_3 "00000003-0000-4000-8000-000000000000"
#define FIELD(name) "dev-sandbox sessions --json | jq -r '.[]." name "'"

Test(web_sessions, both_agents_are_listed_by_project_with_the_latest_first)
{
	assert_runs(WEB "claude_said 1 $PWD 'fix the bug'; claude_said 2 ~/other 'add a test';"
			"codex_said 3 $PWD 'why is it slow?'");
	assert_prints("TZ=UTC dev-sandbox sessions", TEST_PROJECT
		      "\n"
		      "  2023-11-14 22:16  codex   " ID_3 "  why is it slow?\n"
		      "  2023-11-14 22:14  claude  " ID_1 "  fix the bug\n\n" TEST_HOME "/other\n"
		      "  2023-11-14 22:15  claude  " ID_2 "  add a test");
	assert_prints("dev-sandbox sessions --json --project . | jq -r '.[] | .updated, .resume'",
		      "2023-11-14T22:16:20Z\n"
		      "cd " TEST_PROJECT " && dev-sandbox codex resume " ID_3 "\n"
		      "2023-11-14T22:14:20Z\n"
		      "cd " TEST_PROJECT " && dev-sandbox claude --resume " ID_1);
}

Test(web_sessions, each_of_many_is_listed_once)
{
	assert_runs(
		WEB
		"cd $(dirname $(claude_said 0 $PWD 0)); for n in {1..999}; do "
		"printf -v id %08d-0000-4000-8000-000000000000 $n;"
		"echo \"{\\\"role\\\":\\\"user\\\",\\\"content\\\":\\\"$n\\\"}\" >$id.jsonl; done");
	assert_prints(
		"dev-sandbox sessions --json | "
		"jq 'map(select((.id[:8] | tonumber) == (.title | tonumber))) | unique | length'",
		"1000");
}

Test(web_sessions, having_none_is_no_error)
{
	assert_exits("cd; dev-sandbox sessions", 0, "there is no conversation");
	assert_prints("dev-sandbox sessions --json", "[]");
	assert_exits("dev-sandbox sessions all", 125, "usage: dev-sandbox sessions");
}

Test(web_sessions, given_names_outrank_the_first_prompt)
{
	assert_runs(WEB "ln -s $(claude_said 1 $PWD prompt) file;"
			"printf '{\"type\":\"assistant\",\"x\":\"%0900000d\"}\\n' 0 >>file;"
			"echo '{\"type\":\"ai-title\",\"aiTitle\":\"made\"}' >>file");
	assert_prints(FIELD("title"), "made");
	assert_runs("printf '{\"type\":\"custom-title\",\"customTitle\":\"%s\"}\\n' old new >>file;"
		    "echo '{\"type\":\"ai-title\",\"aiTitle\":\"made again\"}' >>file");
	assert_prints(FIELD("title"), "new");
	assert_runs(WEB "rm -r ~/.claude; codex_said 2 $PWD prompt;"
			"echo '{\"id\":\"" ID_2 "\",\"thread_name\":\"named\"}' "
			">~/.codex/session_index.jsonl");
	assert_prints(FIELD("title"), "named");
}

Test(web_sessions, what_the_agent_says_in_the_users_name_is_no_title)
{
	put("~/.claude/projects/-p/" ID_1 ".jsonl",
	    "{\"isMeta\": true, \"message\": {\"role\": \"user\", \"content\": \"Caveat\"}}\r\n"
	    "{\"message\": {\"role\": \"user\", \"content\": \"<command-name>/clear\"}}\r\n"
	    "{\"message\": {\"role\": \"user\", \"content\": [{\"text\": \"<ide_opened_file>\"},"
	    " {\"text\": \" say\\n\\t\\\"cwd\\\":\\\"/x\\\" \\u00e9\"}]}, \"cwd\": \"/p\"}");
	put("~/.codex/sessions/2023/11/14/rollout-x-" ID_2 ".jsonl",
	    "{\"payload\":{\"cwd\":\"/p\",\"source\":{\"subagent\":\"review\"}}}\n");
	assert_prints(FIELD("title, .[].project"), "say \"cwd\":\"/x\" é\n/p");
}

Test(web_sessions, long_prompt_is_cut_between_characters)
{
	assert_runs(WEB "for n in 1 2 3 4; do claude_said $n $PWD "
			"$(head -c $n /dev/zero | tr '\\0' x)$(printf '😀%.0s' {1..300}); done");
	assert_prints(FIELD("title") " | grep -cE '^x+(😀){40,50}…$'", "4");
}

Test(web_sessions, links_fifos_and_huge_or_broken_files_do_no_harm)
{
	assert_runs(
		WEB
		"cd $(dirname $(claude_said 1 $PWD good));"
		"mv $(claude_said 2 ~/project secret) ~/secret; ln -s ~/secret $(uuid 2).jsonl;"
		"mkfifo $(uuid 3).jsonl; mkdir $(uuid 4).jsonl; truncate -s 50G $(uuid 5).jsonl;"
		"head -c 100000 /dev/urandom >$(uuid 6).jsonl; : >$(uuid 7).jsonl;"
		"printf '%s' '{\"role\":\"user\",\"cwd\":\"\\' >$(uuid 8).jsonl;"
		"cp ~/secret ./--help.jsonl; mkdir ~/dir; cp ~/secret ~/dir/$(uuid 9).jsonl;"
		"ln -s ~/dir ../linked");
	assert_prints(FIELD("title"), "good");
}

Test(web_sessions, text_from_a_transcript_does_not_act_on_the_terminal_or_the_shell)
{
	assert_runs(WEB "codex_said 1 $'/a\\nreboot' $'\\e[2Jx'; codex_said 2 '/b\\' x;"
			"mkdir \"it's \\$(x)\"; codex_said 3 \"$PWD/it's \\$(x)\" x");
	assert_prints("dev-sandbox sessions | tail -2 | sed 's/.*0  //'",
		      "/a\\x0areboot\n\\x1b[2Jx");
	assert_prints(FIELD("resume") " | tail -2", "null\nnull");
	assert_prints("dev-sandbox() { pwd; }; eval \"$(command " FIELD("resume") " | head -1)\"",
		      TEST_PROJECT "/it's $(x)");
}

Test(web_sessions, claude_transcript_cannot_claim_another_directory)
{
	assert_runs(WEB "claude_said 1 ~/.ssh forged $PWD");
	assert_prints(FIELD("project, .[].resume, .[].title"), "null\nnull\nforged");
}

Test(web_sessions, directory_that_leads_elsewhere_than_it_reads_gets_no_command)
{
	assert_runs(WEB "codex_said 1 $PWD/../.ssh forged");
	assert_prints(FIELD("project, .[].resume, .[].title"), "null\nnull\nforged");
}

Test(web_sessions, moved_agent_directories_are_found)
{
	assert_runs(WEB "claude_said 1 $PWD one; codex_said 2 $PWD two; mv ~/.claude ~/a;"
			"mv ~/.codex/sessions ~/b; ln -s ~/b ~/.codex/sessions");
	assert_prints("CLAUDE_CONFIG_DIR=~/a " FIELD("title"), "two\none");
}
