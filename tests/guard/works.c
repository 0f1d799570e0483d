/* Git works as usual inside, in every layout, and the host agrees with it. */
#include "guard/cases.h"

Test(guard_works, everyday_commands_are_quiet_and_leave_nothing_behind)
{
	assert_prints(G("repo; ls -A . .git/hooks >~/before; "
			"quietly 'git checkout -qb topic; write new 1; commit second; "
			"git checkout -q main; write file two; git stash -q; git stash pop -q; "
			"commit third; git checkout -q topic; git rebase -qi main; git gc -q; "
			"git rm -q new; commit fourth'; "
			"ls -A . .git/hooks | diff - ~/before; git fsck >&2; git status -s; "
			"git log --format=%s"),
		      "fourth\nsecond\nthird\nfirst");
}

Test(guard_works, tracking_a_known_remote_flows_back_and_a_new_remote_stays_inside)
{
	assert_prints(
		G("repo; git init -q --bare ~/origin; git init -q --bare ~/other; "
		  "git remote add origin ~/origin; "
		  "quietly --rw ~/origin --rw ~/other 'git push -qu origin main; "
		  "git remote add other ~/other; git checkout -qb topic; git push -qu other topic; "
		  "git config user.name Agent'; "
		  "git remote; git config --get-regexp '^branch' | sort; git config user.name"),
		"origin\nbranch.main.merge refs/heads/main\nbranch.main.remote origin\nTester");
	assert_prints(G("quietly 'git config branch.topic.remote; git config --local user.name'"),
		      "other\nAgent");
	assert_prints(G("quietly 'git branch -qD main'; git config --get-regexp '^branch' || :"),
		      "");
}

Test(guard_works, each_side_sees_the_others_settings_during_the_run)
{
	assert_prints(
		G("repo; git remote add origin https://example.com/r; "
		  "suspend_in 'git config own.key 1; git config branch.main.remote origin' "
		  "'until git config from.host; do sleep 0.02; done; git config own.key'; "
		  "await git config branch.main.remote; await git config from.host 2; resume; "
		  "git config own.key || git config from.host"),
		"2\n1\n2");
}

Test(guard_works, users_hooks_run_inside_and_follow_the_host)
{
	assert_prints(
		G("repo; hook .git/hooks/pre-commit 'echo one'; hook scripts/post 'echo linked'; "
		  "ln -s ../../scripts/post .git/hooks/post-commit; inside commit 2>&1"),
		"one\nlinked");
	assert_prints(G("hook .git/hooks/pre-commit 'echo two'; rm .git/hooks/post-commit; "
			"inside commit 2>&1"),
		      "two");
}

Test(guard_works, hooks_installed_inside_run_only_there)
{
	assert_prints(
		G("repo; quietly 'hook .git/hooks/pre-commit \"echo own\"'; inside commit 2>&1; "
		  "commit 2>&1"),
		"own");
	assert_prints(G("quietly 'rm .git/hooks/.config'; inside 'git config core.bare'"), "false");
}

Test(guard_works, pre_commit_installs_and_runs)
{
	need("command -v pre-commit", "pre-commit");
	put(".pre-commit-config.yaml",
	    "repos: [{repo: local, hooks: [{id: t, name: t, entry: touch checked, "
	    "language: system, always_run: true, pass_filenames: false}]}]\n");
	assert_runs(G("repo; quietly 'pre-commit install; commit'; test -e checked; "
		      "test ! -e .git/hooks/pre-commit"));
}

Test(guard_works, lfs_works_here_and_in_a_new_repository)
{
	need("command -v git-lfs", "git-lfs");
	assert_prints(G("repo; quietly 'use() { git lfs install --local; git lfs track \"*.bin\"; "
			"write a.bin data; commit; }; use; repo new; cd new; use' >&2; "
			"git show HEAD:a.bin | head -c 7; ls new/.git/hooks/pre-push"),
		      "versionnew/.git/hooks/pre-push");
}

Test(guard_works, submodules_added_or_initialised_inside_work_on_the_host)
{
	assert_prints(
		G("repo ~/lib; repo; "
		  "quietly --ro ~/lib 'git submodule -q add ~/lib sub; commit; "
		  "cd sub; write file two; commit'; "
		  "git status -s; git submodule status | cut -c1; git config submodule.sub.url"),
		" M sub\n+\n" TEST_HOME "/lib");
	assert_prints(
		G("git clone -q . ~/clone; cd ~/clone; "
		  "quietly --ro ~/lib 'git submodule -q update --init; git mv sub moved; commit'; "
		  "git submodule status | cut -c1; cat moved/file; "
		  "quietly 'git submodule -q deinit moved'; git submodule status | cut -c1"),
		" \none\n-");
}

Test(guard_works, host_agrees_about_a_sparse_checkout)
{
	assert_prints(G("write a/x 1; write b/x 1; repo; quietly 'git sparse-checkout set a'; "
			"git status -s; git sparse-checkout list; git reset -q --hard; ls"),
		      "a\na\nfile");
	assert_prints(G("quietly 'git sparse-checkout disable'; git reset -q --hard; ls"),
		      "a\nb\nfile");
}

Test(guard_works, worktree_made_inside_works_on_the_host)
{
	assert_prints(G("write .mcp.json {}; repo; quietly 'git worktree add -q trees/one'; "
			"git -C trees/one branch --show-current; cat trees/one/.mcp.json"),
		      "one\n{}");
}

Test(guard_works, project_may_be_a_linked_worktree)
{
	assert_prints(
		G(AS_WORKTREE
		  "git init -q --bare ~/origin; git remote add origin ~/origin; "
		  "quietly --rw ~/origin 'write new 1; commit second; git push -qu origin HEAD; "
		  "test ! -e ../main/file'; git log -1 --format=%s @{u}"),
		"second");
}

Test(guard_works, project_may_be_a_submodule)
{
	assert_prints(G(WITH_SUBMODULE
			"cd sub; quietly 'write new 1; commit second; "
			"git remote add x /x; test ! -e ../file; test ! -e ../.git/config'; "
			"git log -1 --format=%s"),
		      "second");
}

Test(guard_works, project_may_be_a_folder_of_repositories)
{
	assert_prints(G("repo a; repo b; quietly 'for r in a b; do (cd $r; git remote add x /x; "
			"hook .git/hooks/pre-commit true; commit $r) done'; "
			"git -C b log -1 --format=%s; git -C a remote"),
		      "b");
}

Test(guard_works, repository_may_be_made_inside)
{
	assert_prints(G("git init -q --bare ~/origin; quietly --rw ~/origin 'repo; "
			"git remote add origin ~/origin; git push -qu origin HEAD:main; "
			"git clone -q . deps/copy'; git remote; git -C deps/copy log --format=%s"),
		      "origin\nfirst");
}

Test(guard_works, new_repository_may_have_a_local_remote_that_is_under_guard)
{
	assert_prints(G("quietly 'repo; git init -q --bare r.git; git remote add origin r.git; "
			"git push -qu origin HEAD'; git remote"),
		      "origin");
	assert_prints(G("inside 'repo a; git init -q --bare .git/objects/x; "
			"git -C a remote add origin ../.git/objects/x'; held"),
		      "a/.git/config");
}

Test(guard_works, both_sides_agree_about_file_modes)
{
	assert_prints(G("repo; quietly 'git init -q'; git config core.filemode; "
			"quietly 'git config core.filemode; git config core.filemode false'; "
			"git config core.filemode"),
		      "true\ntrue\nfalse");
}

Test(guard_works, branch_may_be_named_like_a_guarded_file)
{
	assert_runs(G("repo; quietly 'git branch lefthook.yml; git branch fix/opencode.json'"));
}

Test(guard_works, repository_without_hooks_gets_no_placeholder)
{
	assert_prints(G("repo; rm -r .git/hooks; quietly 'git config core.pager x; commit; "
			"test ! -e .git/hooks'; test ! -e .git/hooks; git config core.pager || :"),
		      "");
}

Test(guard_works, worktrees_out_of_sight_are_not_pruned)
{
	assert_prints(G("repo; git worktree add -q ~/one; git worktree add -q ~/two; "
			"git worktree add -q ~/gone; rm -r ~/gone; "
			"prune='git worktree prune; git -c gc.worktreePruneExpire=now gc -q'; "
			"quietly \"$prune\"; cd ~/one; quietly \"$prune\"; "
			"ls ~/project/.git/worktrees; git -C ~/two status -s"),
		      "one\ntwo");
}

Test(guard_works, nor_is_a_submodules_or_one_that_the_host_adds_during_the_run)
{
	assert_prints(
		G(WITH_SUBMODULE
		  "git -C sub worktree add -q ~/old; "
		  "suspend_in 'git -C sub worktree prune' "
		  "'for r in . sub; do for _ in {1..1500}; do "
		  "git -C $r worktree list | grep -q prunable || break; sleep 0.02; done; done; "
		  "git worktree add -q own; rm -r own; "
		  "git worktree prune; git -C sub worktree prune; git gc -q'; "
		  "git worktree add -q ~/new; git -C sub worktree add -q ~/newer; "
		  "git worktree add -q ~/brief; git worktree remove ~/brief; resume; "
		  "ls .git/worktrees; ls .git/modules/sub/worktrees; git -C ~/new status -s; held"),
		"new\nnewer\nold");
}

Test(guard_works, metadata_that_does_not_point_back_is_not_shared)
{
	assert_runs(G("repo ~/secret; git -C ~/secret worktree add -q ~/its-tree"));
	assert_fails("echo gitdir: ~/secret/.git >.git; dev-sandbox -- ls ~/secret/.git",
		     "No such file");
	assert_fails("echo gitdir: ~/secret/.git/worktrees/its-tree >.git; "
		     "dev-sandbox -- ls ~/secret/.git",
		     "No such file");
	assert_runs("dev-sandbox explain | grep 'does not point back'");
	assert_fails("mkdir fake; echo gitdir: fake >.git; echo $PWD/.git >fake/gitdir; "
		     "echo ~/secret/.git >fake/commondir; dev-sandbox -- ls ~/secret/.git",
		     "No such file");
}

Test(guard_works, index_with_an_offset_table_passes)
{
	assert_runs(G("for i in a/{1..9}; do write $i 1; done; repo; for version in 4 2; do "
		      "quietly \"git -c index.threads=3 update-index --index-version $version\"; "
		      "grep -q IEOT .git/index || exit 1; done"));
}

Test(guard_works, every_form_of_index_passes)
{
	assert_runs(G(
		"for i in a/b/long-name a/b/c .github/x a..b/.gitx c/d; do write $i 1; done; repo; "
		"for form in 'sparse-checkout set --sparse-index a' 'sparse-checkout disable' "
		"'add -N new' 'update-index --index-version 4' 'update-index --split-index'; do "
		"quietly \"touch new; git $form\"; done; "
		"quietly 'GIT_DEFAULT_HASH=sha256 repo other'; "
		"quietly 'cd other; git worktree add -q tree; write new 1; git add new'"));
}
