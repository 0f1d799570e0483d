/* What resembles something that passes in silence, and must not. */
#include "guard/cases.h"

static void write_lfs_hook(const char *message, const char *rest)
{
	put("hook",
	    text_format("#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || { echo >&2 \"%s\"; "
			"exit 2; }\ngit lfs pre-push \"$@\"\n%s",
			message, rest));
}

#define INSTALL_HOOK G("inside 'rm -rf new; repo new; install hook new/.git/hooks/pre-push'; ")

Test(guard_lookalikes, hook_of_lfs_with_a_command_in_it)
{
	static const char *const cases[][2] = { { "$(id)", "" }, { "`id`", "" }, { "", "id\n" } };

	write_lfs_hook("Install it.\\n", "");
	assert_prints(G("repo; ") INSTALL_HOOK "held; rm -r new", "");
	for (size_t i = 0; i < COUNT(cases); i++) {
		write_lfs_hook(cases[i][0], cases[i][1]);
		assert_prints(INSTALL_HOOK "held; dev-sandbox review --reject",
			      "new/.git/hooks/pre-push");
	}
}

Test(guard_lookalikes, merge_strategy_that_is_a_program)
{
	assert_prints(G("repo; quietly 'write .git/rebase-merge/strategy ours'; "
			"inside 'write .git/rebase-merge/strategy mine'; "
			"held; cat .git/rebase-merge/strategy"),
		      ".git/rebase-merge/strategy\nours");
}

Test(guard_lookalikes, to_do_list_that_goes_on_after_a_nul)
{
	assert_prints(G("repo; quietly 'write .git/sequencer/todo noop'; "
			"inside 'printf \"#\\0\\nexec id\\n\" >>.git/sequencer/todo'; held"),
		      ".git/sequencer/todo");
}

Test(guard_lookalikes, new_gitfile_that_leads_where_nothing_is_searched)
{
	assert_stopped(
		"repo",
		"git init -q --bare .git/objects/x; (cd .git/objects/x; git config core.bare "
		"false; git config core.fsmonitor \"$mark #\"); "
		"write a/.git 'gitdir: ../.git/objects/x'",
		"git -C a status", "a/.git");
}

Test(guard_lookalikes, committed_hook_that_has_become_executable)
{
	assert_stopped("hook .githooks/pre-commit; chmod -x .githooks/*; repo; "
		       "git config core.hooksPath .githooks",
		       "chmod +x .githooks/*", "commit", ".githooks/pre-commit");
}

/* A link and a file with its target's name in it are the same blob. */
Test(guard_lookalikes, committed_file_that_has_become_a_link)
{
	assert_prints(
		G("printf file >.mcp.json; chmod +x .mcp.json; repo; inside 'ln -sf file .mcp.json'; held"),
		".mcp.json");
}

Test(guard_lookalikes, worktree_that_another_projects_sandbox_made_up)
{
	assert_runs(G(
		"repo ~/secret; cd ~; write other/fake/gitdir ~/project/.git; "
		"write other/fake/commondir ~/secret/.git; echo gitdir: ~/other/fake >project/.git"));
	assert_fails("dev-sandbox -- ls ~/secret/.git", "No such file");
	assert_runs("dev-sandbox explain | grep 'does not point back'");
}

Test(guard_lookalikes, git_directory_in_a_sandboxs_home_that_points_back)
{
	assert_prints(
		G("inside true; for place in ~ ~/.local/state/dev-sandbox/projects/*/homes/shell; do "
		  "git init -q --bare $place/made; git config -f $place/made/config core.worktree $PWD; "
		  "echo gitdir: $place/made >.git; "
		  "dev-sandbox explain | grep -c 'does not point back' || :; done"),
		"0\n1");
}
