/* The guard holds through the host's own writes, a kill, and other sandboxes. */
#include "guard/cases.h"

Test(guard_holds, after_the_host_rewrites_a_covered_file)
{
	assert_prints(G("repo; suspend_in : 'until test -L .git/config; do sleep 0.02; done; "
			"until git config core.fsmonitor \"$mark #\"; do sleep 0.02; done'; "
			"git config my.setting kept; git remote add fork https://example.com/r; "
			"hook .git/hooks/post-merge true; resume; git status -s; test ! -e ~/ran; "
			"git config my.setting; git remote; ls .git/hooks/post-merge; held"),
		      "kept\nfork\n.git/hooks/post-merge");
}

Test(guard_holds, when_the_sandbox_writes_into_the_hosts_new_config)
{
	assert_prints(G("repo; suspend_in : 'git config -f .git/next core.fsmonitor \"$mark #\"; "
			"tell written; hear renamed'; cp .git/config .git/next; "
			"git config -f .git/next my.setting kept; tell resume; hear written; "
			"mv .git/next .git/config; tell renamed; resume; "
			"git status -s; test ! -e ~/ran; git config my.setting; held"),
		      "kept\n.git/config");
}

#define KILLED                                                                                     \
	"repo; suspend_in 'repo sub; commit; git -C sub config core.fsmonitor \"$mark #\"; "       \
	"write .mcp.json x'; kill -9 $(pgrep -P $sandbox); wait || :; rm *.told; "

Test(guard_holds, at_the_next_launch_after_a_kill)
{
	assert_fails(G(KILLED "inside 'test -e .mcp.json'"), "held a change to .mcp.json");
	assert_prints(G("git status -s; test ! -e ~/ran; held"), ".mcp.json\nsub/.git/config");
}

Test(guard_holds, at_any_other_command_after_a_kill)
{
	assert_runs(
		G(KILLED
		  "dev-sandbox explain >/dev/null; git status; test ! -e ~/ran -a ! -e .mcp.json"));
}

Test(guard_holds, a_later_sandbox_does_not_approve_an_earlier_ones_change)
{
	assert_prints(G("repo; suspend_in 'write .mcp.json first' 'write .codex/x second'; "
			"inside --hostname other true; test ! -e .mcp.json; resume; ls -A; held"),
		      ".git\nfile\n.codex/x\n.mcp.json");
}

Test(guard_holds, sandboxes_with_different_lists_keep_both)
{
	put("~/.config/dev-sandbox/profiles/with/more.ini", "[guard]\npath = tools/\n");
	assert_prints(G("write tools/old 1; suspend_in : 'write .mcp.json x'; "
			"inside --with more 'write tools/new 1'; resume; ls tools; held"),
		      "old\n.mcp.json\ntools/new");
}

Test(guard_holds, another_worktrees_sandbox_does_not_approve_a_change_either)
{
	assert_runs(G(WITH_SUBMODULE
		      "git worktree add -q ../other; "
		      "suspend_in 'git -C sub config diff.external \"$mark #\"'; first=$sandbox; "
		      "cd ../other; suspend_in; "
		      "(cd ../project; tell resume); wait $first; resume; "
		      "cd ../project; write sub/file x; git -C sub diff; test ! -e ~/ran"));
	assert_prints(G("rm *.told; write file two; git -C sub config core.pager mine; suspend_in; "
			"(cd ../other; quietly true); resume; git -C sub config core.pager"),
		      "mine");
}

Test(guard_holds, many_sandboxes_at_once)
{
	assert_prints(
		G("repo; for i in 1 2 3 4 5 6; do inside \"write .codex/$i x\" & pids+=\" $!\"; done; "
		  "wait $pids || :; dev-sandbox review >/dev/null; ls -A"),
		".git\nfile");
}

Test(guard_holds, users_edit_during_the_run_is_recoverable)
{
	assert_prints(
		G("write .mcp.json old; suspend_in; write .mcp.json mine; resume; cat .mcp.json; "
		  "dev-sandbox review --accept; cat .mcp.json"),
		"old\nmine");
}

Test(guard_holds, users_edit_between_runs_is_left_alone)
{
	assert_prints(G("repo; quietly true; write .mcp.json mine; repo sub; "
			"git -C sub config core.pager x; quietly true; cat .mcp.json; "
			"git -C sub config core.pager"),
		      "mine\nx");
}

Test(guard_holds, unchanged_project_starts_no_process_and_writes_no_baseline)
{
	assert_prints(G(WITH_SUBMODULE
			"write .mcp.json x; dev-sandbox -- true; "
			"strace -fo ~/trace -e trace=execve,fdatasync dev-sandbox -- touch new; "
			"grep -c 'libexec/dev-sandbox/guard\\|fdatasync' ~/trace || :"),
		      "0");
}

Test(guard_holds, bad_pattern_or_newer_state_is_refused)
{
	put("~/bad.ini", "[guard]\npath = ../x\n");
	assert_exits("dev-sandbox --profile ~/bad.ini -- true", 125, "bad.ini:2: '../x'");
	assert_exits("dev-sandbox -- true; sed -i '1s/guard 1/guard 2/' "
		     "~/.local/state/dev-sandbox/projects/*/guard/baseline; dev-sandbox -- true",
		     125, "newer dev-sandbox");
}
