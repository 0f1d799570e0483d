/* dev-sandbox review, and the question at the end of a run. */
#include "guard/cases.h"

#define TWO_HELD "write .mcp.json old; inside 'write .mcp.json new; hook .husky/pre-push true'; "

Test(guard_review, shows_diffs)
{
	assert_prints(
		G(TWO_HELD "dev-sandbox review"),
		"--- /dev/null\n+++ .husky/pre-push\t(executable)\n@@ -0,0 +1,2 @@\n+#!/bin/sh\n"
		"+true\n--- .mcp.json\n+++ .mcp.json\n@@ -1 +1 @@\n-old\n+new");
}

Test(guard_review, with_nothing_held_creates_no_state)
{
	assert_prints("dev-sandbox review 2>&1; dev-sandbox review --json; test ! -e ~/.local",
		      "dev-sandbox: nothing is held\n[]");
	assert_exits("dev-sandbox review --accept --reject", 125, "usage");
	assert_exits("dev-sandbox review --accept .mcp.json", 125, "no change to .mcp.json");
}

Test(guard_review, accepts_by_path_and_remembers)
{
	assert_prints(G(TWO_HELD
			"dev-sandbox review --accept .husky/; held; test -x .husky/pre-push; "
			"rm -r .husky; quietly 'hook .husky/pre-push true'; cat .mcp.json"),
		      ".mcp.json\nold");
}

Test(guard_review, rejected_content_can_be_brought_back)
{
	assert_prints(G(TWO_HELD
			"dev-sandbox review --reject; held; held --rejected; cat .mcp.json; "
			"dev-sandbox review --rejected --accept .mcp.json; cat .mcp.json"),
		      ".husky/pre-push\n.mcp.json\nold\nnew");
}

Test(guard_review, accepting_loses_no_later_edit)
{
	assert_prints(G(TWO_HELD
			"write .mcp.json later; dev-sandbox review --accept; cat .mcp.json; "
			"cat \"$(dev-sandbox review --rejected --json | jq -r '.[].content')\""),
		      "new\nlater");
}

Test(guard_review, config_is_held_and_accepted_by_key)
{
	assert_prints(
		G("repo; repo sub; inside 'cd sub; git config core.pager x; git config pull.ff only'; "
		  "dev-sandbox review | grep '^[+-]\t'; cd sub; git config later.key 1; "
		  "dev-sandbox --project .. review --accept; "
		  "git config core.pager; git config pull.ff; git config later.key"),
		"+\tpager = x\nx\nonly\n1");
}

Test(guard_review, works_while_a_sandbox_runs)
{
	assert_prints(G("suspend_in 'write .mcp.json new'; held; test ! -e .mcp.json; "
			"dev-sandbox review --accept; resume; held; cat .mcp.json"),
		      ".mcp.json\nnew");
}

Test(guard_review, control_characters_are_escaped)
{
	assert_prints(
		G("inside 'mkdir .codex; printf \"a\\033[2K\\r\\0b\\n\" >.codex/$(printf \"\\033\")' "
		  "2>said; dev-sandbox review | tail -n 3; head -n 1 said"),
		"+++ .codex/\\x1b\n@@ -0,0 +1 @@\n+a\\x1b[2K\\x0d\\x00b\n"
		"dev-sandbox: held a change to .codex/\\x1b");
}

Test(guard_review, does_not_write_through_a_link_or_outside_the_project)
{
	assert_exits(G("inside 'write .codex/x 1'; mkdir ~/outside; ln -s ~/outside .codex; "
		       "dev-sandbox review --accept"),
		     125, "cannot write .codex/x");
	assert_exits(
		"sed -i 's|.codex/x|../outside/x|' ~/.local/state/*/projects/*/guard/held/*/record; "
		"dev-sandbox review --accept",
		125, "not in the project");
	assert_prints("ls ~/outside", "");
}

Test(guard_review, damaged_change_is_named_and_hides_no_other)
{
	assert_runs(G("inside 'write .mcp.json x; write .codex/x x'"));
	for (const char *const *name = (const char *[]){ "content", "instead", "record", NULL };
	     *name; name++)
		assert_prints(
			text_format(G("cp -a ~/.local ~/kept; "
				      "at=$(dev-sandbox review --json | jq -r '.[0].content'); "
				      "at=${at%%/*}; rm -f $at/%s; mkfifo $at/%s; held 2>~/said; "
				      "grep -c \"passed over $at: .*'%s'\" ~/said; "
				      "dev-sandbox review --accept; ls -A; "
				      "rm -r .mcp.json ~/.local; mv ~/kept ~/.local"),
				    *name, *name, *name),
			".mcp.json\n1\n.mcp.json");
}
