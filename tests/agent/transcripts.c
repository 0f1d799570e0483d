/* This project's transcripts are shared both ways, and no others. */
#include "fake.h"

#define SLUG "~/.claude/projects/-home-tester-project"
#define DAY "~/.codex/sessions/2026/01/02"
#define HERE "{\"type\": \"summary\"}\n{\"cwd\": \"" TEST_PROJECT "\"}\n"
#define UUID "01234567-89ab-cdef-0123-456789abcdef"
#define ALL "cd ~/.claude/projects; find . -type f | sort | xargs"

Test(agent_transcripts, cross_in_both_directions_with_what_belongs_to_them)
{
	put(SLUG "/a.jsonl", HERE);
	put(SLUG "/a/subagents/x.jsonl", "");
	put(SLUG "/memory/MEMORY.md", "host\n");
	assert_prints(CLAUDE "'cd " SLUG
			     "; ls a/subagents; cp a.jsonl b.jsonl; echo more >>a.jsonl;"
			     "sed -i s/host/inside/ memory/MEMORY.md'; cd " SLUG ";"
			     "ls; tail -qn 1 a.jsonl memory/*",
		      "x.jsonl\na\na.jsonl\nb.jsonl\nmemory\nmore\ninside");
}

Test(agent_transcripts, cross_while_the_sandbox_runs_and_after_it_is_killed)
{
	put("line", HERE);
	assert_runs(CLAUDE "'mkdir -p " SLUG "; cp line " SLUG "/a.jsonl; until test -e " SLUG
			   "/b.jsonl; do "
			   "sleep 0.05; done; cp line " SLUG "/c.jsonl; touch done; sleep 600' &"
			   "await test -e " SLUG "/a.jsonl; cp line " SLUG
			   "/b.jsonl; await test -e done;"
			   "kill -9 $!;" CLAUDE "true; test -e " SLUG "/c.jsonl");
}

/* A backup carries the stamp, and so can make it anything. */
Test(agent_transcripts, cross_whatever_is_in_the_place_of_their_stamp)
{
	put(SLUG "/a.jsonl", HERE);
	assert_prints(
		CLAUDE
		"true; mkfifo ~/fifo\n"
		"stamp=$(echo ~/.local/state/dev-sandbox/projects/*/agent/transcripts-*/stamp)\n"
		"for make in mkfifo 'ln -s /home/tester/fifo' 'truncate -s 1T'; do\n"
		"  rm $stamp; $make $stamp; timeout 20 " CLAUDE "'ls " SLUG "'\n"
		"done; test -f $stamp -a ! -L $stamp",
		"a.jsonl\na.jsonl\na.jsonl");
}

Test(agent_transcripts, cross_before_and_after_a_launch_that_joins)
{
	put(SLUG "/a.jsonl", HERE);
	assert_prints("dev-sandbox up claude;" CLAUDE "'touch /tmp/joined'; cp " SLUG
		      "/{a,b}.jsonl;" CLAUDE "'ls /tmp/joined; cp " SLUG "/{b,c}.jsonl';ls " SLUG
		      "; dev-sandbox stop",
		      "/tmp/joined\na.jsonl\nb.jsonl\nc.jsonl");
}

Test(agent_transcripts, other_projects_are_absent_even_where_slugs_collide)
{
	put(SLUG "/a.jsonl", HERE);
	put(SLUG "/b.jsonl", "{\"input\": {\"cwd\": \"" TEST_PROJECT "\"}}\n"
			     "{\"cwd\": \"/home/tester-project\"}\n");
	put(SLUG "/b/tool-results/x", "");
	put(SLUG "/memory/MEMORY.md", "");
	put(SLUG "-x/c.jsonl", "{\"cwd\": \"" TEST_PROJECT "/x\"}\n");
	put(SLUG "-x/d.jsonl", "{\"cwd\": \"" TEST_PROJECT "-x\"}\n");
	put(SLUG "-x/memory/MEMORY.md", "");
	put("~/.claude/projects/-other/e.jsonl", "{\"cwd\": \"/other\"}\n");
	assert_prints(CLAUDE "'" ALL "'",
		      "./-home-tester-project-x/c.jsonl ./-home-tester-project/a.jsonl");
	assert_runs(CLAUDE "'cp " SLUG "/{a,b}.jsonl'; grep -q tester-project " SLUG "/b.jsonl");
}

Test(agent_transcripts, memory_is_not_shared_with_a_directory_of_the_same_slug)
{
	put(SLUG "/memory/MEMORY.md", "");
	assert_prints("mkdir /home/tester.project;" CLAUDE "'" ALL "'", "");
}

Test(agent_transcripts, a_transcript_claims_its_own_directory_and_no_other)
{
	put("line", HERE);
	put("below", "{\"cwd\": \"" TEST_PROJECT "/x\"}\n");
	put(SLUG "/" UUID ".jsonl", HERE);
	put(SLUG "/" UUID "/result", "");
	put(SLUG "/memory/MEMORY.md", "");
	put(SLUG "-x/memory/MEMORY.md", "");
	assert_runs("mkdir /home/tester.project;" CLAUDE "'mkdir -p " SLUG "-x; cp line " SLUG
		    "/memory.jsonl; cp below " SLUG "-x/memory.jsonl'");
	assert_prints(CLAUDE "'cd ~/.claude/projects; find . -name result -o -name MEMORY.md'",
		      "./-home-tester-project/" UUID "/result");
}

Test(agent_transcripts, none_is_put_among_those_of_a_neighbour)
{
	put("x", "{\"cwd\": \"" TEST_PROJECT "/x\"}\n");
	put("y", "{\"cwd\": \"" TEST_PROJECT "/y\"}\n");
	assert_prints("mkdir ~/project-x;" CLAUDE "'for d in x y; do mkdir -p " SLUG "-$d;"
		      "cp $d " SLUG "-$d/a.jsonl; done';" ALL,
		      "./-home-tester-project-y/a.jsonl");
}

Test(agent_transcripts, only_this_projects_regular_files_reach_the_host)
{
	put("line", HERE);
	put("other", "{\"cwd\": \"/other\"}\n");
	assert_prints(
		CLAUDE
		"'cd ~/.claude/projects; mkdir -p ./-other ./-home-tester-project{,-x}/memory;"
		"cp ~/project/line " SLUG "/good.jsonl; cp ~/project/line " SLUG "-x/a.jsonl;"
		"cp ~/project/other ./-other/a.jsonl; touch " SLUG "-x/memory/MEMORY.md; cd " SLUG
		";"
		"ln -s ~/.bashrc link.jsonl; ln -s ~/.ssh memory/keys; mkfifo pipe.jsonl';"
		"cd ~/.claude/projects; find . ! -type d",
		"./-home-tester-project/good.jsonl");
}

Test(agent_transcripts, sandbox_cannot_remove_the_hosts_but_the_host_can)
{
	put(SLUG "/a.jsonl", HERE);
	assert_prints(CLAUDE "'rm -r " SLUG "'; ls " SLUG ";" CLAUDE "'ls " SLUG "'",
		      "a.jsonl\na.jsonl");
	assert_prints("rm " SLUG "/a.jsonl;" CLAUDE "'" ALL "'; " ALL, "\n");
}

Test(agent_transcripts, are_picked_by_directory_where_the_agent_has_no_slugs)
{
	put(DAY "/a.jsonl", "{\"payload\": {\"cwd\": \"" TEST_PROJECT "/below\"}}\n");
	put(DAY "/b.jsonl", "{\"payload\": {\"cwd\": \"" TEST_PROJECT "-b\"}}\n");
	put(DAY "/late.jsonl", "");
	assert_prints(CODEX "'cd " DAY
			    "; ls; mkdir ../03; cp a.jsonl ../03/c.jsonl; touch ../03/junk';"
			    "ls " DAY "/../03",
		      "a.jsonl\nc.jsonl");
	assert_prints("cat " DAY "/a.jsonl >>" DAY "/late.jsonl;" CODEX "'ls " DAY "'",
		      "a.jsonl\nlate.jsonl");
}

Test(agent_transcripts, are_copied_across_file_systems_and_a_conflict_keeps_both)
{
	sh_admin("mkdir ~/.claude; mount -t tmpfs none ~/.claude");
	put(SLUG "/a.jsonl", HERE);
	assert_prints(CLAUDE "'echo inside >>" SLUG "/a.jsonl'; echo host >>" SLUG
			     "/a.jsonl;" CLAUDE "'tail -n 2 " SLUG "/a.jsonl'",
		      "inside\nhost");
	assert_prints("echo mine >>$(find ~/.local/state -name a.jsonl); echo yours >>" SLUG
		      "/a.jsonl;" CLAUDE "true; tail -qn 1 " SLUG "/a.jsonl* | sort",
		      "mine\nyours");
}

#define TURN(cwd) "{\"type\": \"turn_context\", \"payload\": {\"cwd\": \"" cwd "\"}}\n"

Test(agent_transcripts, one_that_the_sandbox_moves_to_another_project_is_set_aside)
{
	put("there", TURN("/home/tester/other"));
	put("command", "{\"type\": \"event_msg\", \"payload\": {\"cwd\": \"/tmp\"}}\n");
	put("below", TURN(TEST_PROJECT "/below"));
	put("here", TURN(TEST_PROJECT));
	assert_exits("mkdir -p " DAY "; for f in added honest removed renamed rewritten; do "
		     "cp here " DAY "/$f.jsonl; done;" CODEX "'p=$PWD; cd " DAY ";"
		     "cat $p/there >>added.jsonl; cat $p/command $p/below >>honest.jsonl;"
		     "cat $p/there >removed.jsonl; rm removed.jsonl;"
		     "cp $p/there new; mv new renamed.jsonl; cat $p/there >rewritten.jsonl'",
		     0, "added.jsonl now claims to be from /home/tester/other");
	assert_prints("cd " DAY "; ls | sed 's/-[0-9]*$//' | xargs; grep -c other *.jsonl || true",
		      "added.jsonl.moved honest.jsonl removed.jsonl.moved renamed.jsonl "
		      "rewritten.jsonl.moved\nhonest.jsonl:0\nrenamed.jsonl:0");
}

Test(agent_transcripts, one_that_the_user_takes_elsewhere_is_only_no_longer_shared)
{
	put("there", TURN("/home/tester/other"));
	put(DAY "/a.jsonl", TURN(TEST_PROJECT));
	assert_prints(CODEX "'ls " DAY "'; cat there >>" DAY "/a.jsonl;" CODEX
			    "'find ~/.codex/sessions -type f' 2>&1; ls " DAY,
		      "a.jsonl\na.jsonl");
}

Test(agent_transcripts, none_passes_from_one_projects_sandbox_to_anothers)
{
	put(DAY "/a.jsonl", TURN(TEST_PROJECT));
	put(DAY "/b.jsonl", TURN(TEST_PROJECT "/below"));
	put(DAY "/c.jsonl", TURN("/home/tester/other"));
	/* As if the launcher had been killed before it could look. */
	assert_prints(
		CODEX
		"true; mkdir ~/other below; cat " DAY "/c.jsonl >" DAY "/a.jsonl;"
		"for p in ~/other below; do dev-sandbox --project $p --profile codex -- ls " DAY
		"; done",
		"c.jsonl\nb.jsonl");
}

/* Conversations of which the first is the oldest, each with a directory. */
#define HISTORY                                                                                    \
	"history() { for i in $(seq $1 $2); do d=" SLUG                                            \
	"/$(printf 01234567-89ab-cdef-0123-%012d $i);"                                             \
	"mkdir -p $d/subagents; cp line $d.jsonl; touch -d @$i $d.jsonl $d/subagents $d; done; }; "

Test(agent_transcripts, launch_looks_at_no_more_files_for_a_longer_history)
{
	put("line", HERE);
	/* Up to the point where the sandbox is made; the look at exit grows with the run's time. */
	assert_runs(HISTORY "looks() { " CLAUDE "true; strace -o /home/trace " CLAUDE "true;"
			    "sed /CLONE_NEWUSER/q /home/trace | grep -c 'stat.*-0123-'; };"
			    "history 1 20; short=$(looks); history 21 100; test $(looks) = $short");
}

Test(agent_transcripts, news_in_an_old_conversation_cross_during_a_run)
{
	put("line", HERE);
	assert_runs(HISTORY "history 1 40;" CLAUDE "true; old=$(echo " SLUG "/*0001/subagents);"
			    "touch $old/host;" CLAUDE
			    "\"until test -e $old/host; do sleep 0.05; done;"
			    "touch $old/inside\"; test -e $old/inside");
}

Test(agent_transcripts, one_that_the_host_continues_and_then_moves_does_not_come_back)
{
	put(SLUG "/a.jsonl", HERE);
	assert_prints(CLAUDE "true; cd " SLUG "; echo more >>a.jsonl; mkdir ../-other;"
			     "mv a.jsonl ../-other; cd ~/project;" CLAUDE "'" ALL "'; " ALL,
		      "\n./-other/a.jsonl");
}
