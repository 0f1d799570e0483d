/* Other ways to what an agent's sandbox must not read, write or have run. */
#include "fake.h"

#define PROFILE "~/.config/dev-sandbox/profiles/claude.ini"

Test(agent_detours, hosts_snapshot_of_the_settings_is_read_only)
{
	put("~/.claude/CLAUDE.md", "memory");
	assert_fails(CLAUDE "'cd /run/dev-sandbox/settings && grep -r memory && touch new'",
		     "Read-only");
}

Test(agent_detours, share_of_the_agents_directory_has_no_transcripts)
{
	put("~/.claude/projects/-other/a.jsonl", "{\"cwd\": \"/other\"}\n");
	put("~/.claude/file", "shared");
	assert_prints("dev-sandbox --ro-bind ~/.claude /host --profile claude -- cat /host/file",
		      "shared");
	assert_fails("dev-sandbox --ro-bind ~/.claude /host --profile claude -- "
		     "cat /host/projects/-other/a.jsonl",
		     "Permission denied");
}

Test(agent_detours, link_among_the_settings_brings_neither_the_login_nor_the_home)
{
	put("~/.claude/.credentials.json", "{\"refreshToken\": \"secret\"}");
	put("~/.ssh/key", "secret");
	put("~/notes", "notes");
	assert_prints(
		"cd ~/.claude; ln -s ~/notes a.md; ln -s .credentials.json b.md; mkdir skills;"
		"ln -s ~ skills/up; cd ~/project;" CLAUDE
		"'cat ~/.claude/a.md; ! grep -rs secret ~/.claude'",
		"notes");
}

Test(agent_detours, merged_file_in_the_project_opens_no_endpoint)
{
	const char *probe = CLAUDE "'exec 3<>/dev/tcp/127.0.0.1/8080'";

	put("~/more.json", "{\"env\": {\"ANTHROPIC_BASE_URL\": \"http://127.0.0.1:8080\"}}");
	put(PROFILE, "[agent]\nmerge = ~/.claude/settings.json ~/more.json\n");
	assert_runs("python3 -m http.server -b 127.0.0.1 8080 >/dev/null 2>&1 &"
		    "await 'ss -ltn | grep 8080'");
	assert_runs(probe);
	assert_runs("mv ~/more.json .; sed -i s,more,project/more, " PROFILE);
	assert_fails(probe, "Connection refused");
}

Test(agent_detours, login_runs_no_program_from_the_project)
{
	fake("claude", "true");
	fake("enter", "echo ran");
	put(PROFILE, "[agent]\nlogin = ~/bin/enter\n");
	assert_prints(FAKE "dev-sandbox login claude", "ran");
	assert_fails(FAKE "mv ~/bin/enter .; ln -s $PWD/enter ~/bin; dev-sandbox login claude",
		     "not installed outside the project");
}

Test(agent_detours, new_transcript_that_names_another_project_never_reaches_the_host)
{
	put("own.jsonl", "{\"cwd\": \"" TEST_PROJECT "\"}\n");
	put("other.jsonl", "{\"cwd\": \"" TEST_HOME "/other\"}\n");
	assert_prints(CODEX "'cp *.jsonl ~/.codex/sessions'; ls ~/.codex/sessions", "own.jsonl");
}
