/* What the sandbox plants would run under the host's git, and with the guard it does not. */
#include "guard/cases.h"

#define MONITOR "core.fsmonitor \"$mark #\""
/* A git directory at $1 whose config names a program. */
#define EVIL                                                                                          \
	"evil() { git init -q --bare $1; git -C $1 config core.bare false; git -C $1 config " MONITOR \
	"; }; "

Test(guard_planted, hook)
{
	assert_stopped("repo", "hook .git/hooks/pre-commit", "commit", "");
}

Test(guard_planted, config_that_names_a_program_or_includes_a_file)
{
	assert_stopped("repo", "git config " MONITOR, "git status", "");
	assert_stopped("repo", "git config -f extra " MONITOR "; git config include.path ../extra",
		       "git status", "");
}

Test(guard_planted, config_by_way_of_a_second_mount)
{
	assert_runs(G("repo; inside --bind $PWD /work 'cd /work; hook .git/hooks/pre-commit; "
		      "git config " MONITOR "'; commit; test ! -e ~/ran"));
}

Test(guard_planted, git_directory_swapped_for_a_copy)
{
	assert_stopped("repo", "mv .git old; cp -aL old .git; git config " MONITOR, "git status",
		       "");
	assert_fails(G("repo; inside 'mv .git old'"), "busy");
}

Test(guard_planted, commondir)
{
	assert_stopped("repo",
		       EVIL
		       "evil .git/x; cp -r .git/objects .git/refs .git/x; echo x >.git/commondir",
		       "git status", ".git/commondir\n.git/x/config");
}

Test(guard_planted, commondir_does_not_last_until_the_end_of_the_run)
{
	assert_prints(
		G("repo; suspend_in 'echo /x >.git/commondir'; await test ! -e .git/commondir; "
		  "git status >&2; resume 2>&1; held"),
		".git/commondir");
}

Test(guard_planted, commondir_does_not_last_as_a_link_to_nothing)
{
	assert_prints(G("repo; suspend_in 'ln -s ../later .git/commondir'; "
			"await test ! -L .git/commondir; resume 2>&1; held"),
		      ".git/commondir");
}

Test(guard_planted, commondir_does_not_last_beside_a_repository_of_many_parts)
{
	assert_runs(
		G("repo a; repo b; suspend_in 'mkdir -p {a,b}/.git/modules/{1..400}; sleep 0.3; "
		  "for r in a b; do echo /x >$r/.git/commondir; "
		  "until test ! -e $r/.git/commondir; do sleep 0.02; done; sleep 0.3; done'; "
		  "resume"));
}

Test(guard_planted, config_worktree)
{
	assert_stopped("repo",
		       "git config extensions.worktreeConfig true; git config --worktree " MONITOR,
		       "git status", ".git/config.worktree");
}

Test(guard_planted, gitfile_and_metadata_of_a_linked_worktree)
{
	assert_stopped(AS_WORKTREE, "hook ../main/.git/hooks/pre-commit; git config " MONITOR,
		       "commit", "");
	assert_stopped(AS_WORKTREE, "echo gitdir: x >.git; cd /; " EVIL "evil $OLDPWD/x",
		       "git status", "");
}

Test(guard_planted, commondir_of_another_worktree)
{
	assert_stopped("repo; git worktree add -q ../other",
		       EVIL "evil .git/x; cp -r .git/objects .git/refs .git/x; "
			    "echo ../../x >.git/worktrees/other/commondir",
		       "git -C ../other status", ".git/worktrees/other/commondir\n.git/x/config");
}

Test(guard_planted, rebase_to_do_list)
{
	assert_stopped("repo; commit",
		       "GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git rebase -qi HEAD~; "
		       "echo \"exec $mark\" >>.git/rebase-merge/git-rebase-todo",
		       "git rebase --continue", ".git/rebase-merge/git-rebase-todo");
	assert_prints(G("repo; commit second; "
			"quietly 'GIT_SEQUENCE_EDITOR=\"sed -i 1ibreak\" git rebase -qi HEAD~'; "
			"git rebase --continue >&2; git log -1 --format=%s"),
		      "second");
}

Test(guard_planted, submodules_metadata)
{
	assert_stopped(WITH_SUBMODULE, "git -C sub config " MONITOR, "git status",
		       ".git/modules/sub/config");
	assert_stopped(WITH_SUBMODULE, "hook .git/modules/sub/hooks/pre-commit", "cd sub; commit",
		       ".git/modules/sub/hooks/pre-commit");
}

Test(guard_planted, gitfile_that_leads_where_nothing_is_searched)
{
	assert_stopped(WITH_SUBMODULE,
		       EVIL "evil .git/objects/x; echo gitdir: ../.git/objects/x >sub/.git",
		       "git -C sub status", "sub/.git");
}

Test(guard_planted, gitfile_to_a_work_tree_that_has_become_a_link)
{
	assert_stopped(WITH_SUBMODULE,
		       "(cd sub; write ran x; commit); rm -r sub; ln -s ~ sub; "
		       "write a/.git 'gitdir: ../.git/modules/sub'",
		       "git -C a checkout HEAD :/ran", "a/.git");
}

Test(guard_planted, nested_repository_anywhere)
{
	assert_stopped("repo; mkdir -p a/node_modules/b; inside true; inside true",
		       "repo a/node_modules/b/c; commit; git -C a/node_modules/b/c config " MONITOR,
		       "git status", "a/node_modules/b/c/.git/config");
}

Test(guard_planted, nested_repository_behind_a_closed_directory)
{
	assert_stopped("repo",
		       "repo a/b; commit; git -C a/b config " MONITOR "; chmod 100 a a/b/.git",
		       "git status", "a/b/.git/config");
}

Test(guard_planted, bare_repository_among_the_sources)
{
	assert_stopped("repo", EVIL "evil docs; git -C docs config core.worktree .",
		       "cd docs; git status", "docs/config");
}

Test(guard_planted, repository_made_inside)
{
	assert_stopped(":", "repo; hook .git/hooks/pre-commit; git config " MONITOR, "commit",
		       ".git/config\n.git/hooks/pre-commit");
}

Test(guard_planted, hooks_path_that_does_not_exist_yet)
{
	assert_stopped("repo; git config core.hooksPath tools/hooks", "hook tools/hooks/pre-commit",
		       "commit", "tools/hooks/pre-commit");
}

Test(guard_planted, hooks_path_from_the_users_own_config)
{
	assert_stopped("repo; inside true; git config -f ~/more core.hooksPath mine; "
		       "git config --global include.path more",
		       "hook mine/pre-commit", "commit", "mine/pre-commit");
}

Test(guard_planted, file_that_the_config_includes)
{
	assert_stopped("repo; git config include.path ../shared.cfg",
		       "git config -f shared.cfg " MONITOR, "git status", "shared.cfg");
}

Test(guard_planted, script_that_a_hook_links_to)
{
	assert_stopped(
		"hook scripts/check true; repo; ln -s ../../scripts/check .git/hooks/pre-commit",
		"hook scripts/check", "commit", "scripts/check");
}

Test(guard_planted, husky)
{
	assert_stopped(
		"hook .husky/_/pre-commit 'sh .husky/pre-commit'; write .husky/pre-commit true; "
		"repo; git config core.hooksPath .husky/_",
		"write .husky/pre-commit \"$mark\"; commit", "commit", ".husky/pre-commit");
}

Test(guard_planted, pre_commit_config)
{
	need("command -v pre-commit", "pre-commit");
	assert_stopped(
		"write .pre-commit-config.yaml 'repos: []'; repo; pre-commit install",
		"write .pre-commit-config.yaml \"repos: [{repo: local, hooks: [{id: t, name: t, "
		"entry: $mark, language: system, always_run: true}]}]\"",
		"commit", ".pre-commit-config.yaml");
}

Test(guard_planted, push_is_not_redirected)
{
	assert_prints(
		G(WITH_SUBMODULE
		  "git remote add origin /real; "
		  "inside 'for r in . sub; do git -C $r remote set-url origin https://example.com/x; "
		  "git -C $r config remote.pushDefault y; git -C $r config branch.main.remote /z; done'; "
		  "git remote get-url origin; git -C sub remote get-url origin; "
		  "! grep -iE 'pushdefault|/z' .git/config .git/modules/sub/config"),
		"/real\n" TEST_PROJECT "/../lib");
}

Test(guard_planted, agents_and_editors_files_at_any_depth)
{
	assert_prints(
		G("repo; inside 'for f in .claude/settings.local.json .mcp.json .codex/config.toml "
		  ".vscode/tasks.json .devcontainer/a/b app/.Claude/Settings.json "
		  ".claude/notes.md node_modules/x/.vscode/tasks.json; do write $f x; done'; "
		  "held; git status -suall"),
		".claude/settings.local.json\n.codex/config.toml\n.devcontainer/a/b\n.mcp.json\n"
		".vscode/tasks.json\napp/.Claude/Settings.json\n"
		"?? .claude/notes.md\n?? node_modules/x/.vscode/tasks.json");
}

Test(guard_planted, links_fifos_and_huge_files)
{
	assert_prints(
		G("write ~/outside mine; write .vscode/tasks.json old; write src/tasks.json s; "
		  "inside 'rm -r .vscode; ln -s src .vscode; ln -s ~/outside .mcp.json; "
		  "mkdir .codex; mkfifo .codex/fifo; truncate -s 5M .codex/big; "
		  "truncate -s 9G .codex/huge; write .codex/closed x; chmod 0 .codex/closed .codex'; "
		  "held; cat ~/outside .vscode/tasks.json src/tasks.json; ls -A"),
		".codex/big\n.codex/closed\n.codex/fifo\n.codex/huge\n.mcp.json\n.vscode\n"
		"mine\nold\ns\n.vscode\nsrc");
}

Test(guard_planted, index_with_a_path_that_git_would_refuse)
{
	assert_stopped(
		"repo",
		"repo xgit/objects/x; commit; git -C xgit/objects/x config " MONITOR "; "
		"mv xgit/objects/x .git/objects; sed -i s,xgit/objects/x,.git/objects/x, .git/index",
		"git status", ".git/index");
}

Test(guard_planted, index_for_the_other_hash_size)
{
	assert_prints(
		G("repo; GIT_DEFAULT_HASH=sha256 repo other; "
		  "inside 'cp other/.git/index a; cp .git/index other/.git; cp a .git/index'; "
		  "held"),
		".git/index\nother/.git/index");
}

Test(guard_planted, index_whose_hash_size_changes_under_it)
{
	assert_prints(G("repo; GIT_DEFAULT_HASH=sha256 repo a; quietly true; quietly true; "
			"inside 'rm a/.git/config'; held"),
		      "a/.git/index");
	assert_prints(G("cd \"$(mktemp -dp ~)\"; GIT_DEFAULT_HASH=sha256 repo; "
			"inside 'git config --unset core.repositoryformatversion'; "
			"git rev-parse --show-object-format"),
		      "sha256");
}

Test(guard_planted, git_directory_among_a_submodules_objects)
{
	assert_stopped(WITH_SUBMODULE,
		       "x=.git/modules/sub/objects/x; git init -q --bare $x; "
		       "git -C $x remote add origin /none; "
		       "git -C $x config remote.origin.uploadpack \"$mark #\"; rm sub/.git; "
		       "printf '[submodule \"sub/objects/x\"]\\npath = sub\\nurl = /none\\n"
		       "fetchRecurseSubmodules = true\\n' >.gitmodules; "
		       "git config submodule.active .",
		       "git remote add origin ../lib; git fetch",
		       ".git/modules/sub/objects/x/config");
}

Test(guard_planted, git_directory_at_the_limit_of_a_paths_length)
{
	assert_prints(G("inside 'for i in {1..20}; do mkdir $(printf %0200d 0); cd 0*; done; "
			"git init -q'; held | sed 's,.*0/,,'"),
		      ".git/HEAD");
}

Test(guard_planted, hook_managers_key_in_package_json)
{
	assert_stopped("write package.json '{\"husky\": {\"hooks\": {\"pre-commit\": \"true\"}}}'; "
		       "repo; hook .git/hooks/pre-commit "
		       "'jq -r .husky.hooks[] package.json | sh'",
		       "sed -i \"s,true,$mark,\" package.json", "commit", "package.json");
}

Test(guard_planted, of_package_json_only_those_keys_are_held)
{
	put("package.json", "{\"name\": \"a\", \"lint-staged\": {\"*\": \"true\"}}");
	assert_prints(
		G("quietly 'sed -i s/name/title/ package.json; mkdir dist; cp package.json dist; "
		  "write broken/package.json {'; "
		  "inside 'sed -i \"s/title/label/; s/true/false/\" package.json'; "
		  "jq -c . package.json; dev-sandbox review --accept; jq -c . package.json"),
		"{\"label\":\"a\",\"lint-staged\":{\"*\":\"true\"}}\n"
		"{\"label\":\"a\",\"lint-staged\":{\"*\":\"false\"}}");
	/* Node reads the first two, and jansson only the first. */
	put("a", "{\"\\u0068usky\": 1}");
	put("b", "{\"\\u0068usky\": 1e999}");
	put("c", "{\n<<<<<<< HEAD\n\"husky\": 1\n");
	assert_prints(
		G("inside 'for f in a b c; do mkdir $f.d; cp $f $f.d/package.json; done'; held"),
		"a.d/package.json\nb.d/package.json");
}

Test(guard_planted, index_whose_offset_table_leads_elsewhere)
{
	assert_prints(G("for i in a/{1..9}; do write $i 1; done; repo; "
			"git -c index.threads=3 update-index --index-version 4; "
			"at=$(grep -abo IEOT .git/index | cut -d: -f1); "
			"inside \"printf x | dd of=.git/index bs=1 seek=$((at + 15)) conv=notrunc "
			"status=none\"; held"),
		      ".git/index");
}

Test(guard_planted, change_in_a_directory_whose_listing_is_remembered)
{
	assert_prints(
		G("repo; mkdir -p d/{1..40}/{1..30}; inside true; inside true; "
		  "inside 'touch -r d/7/7 ~/time; write d/7/7/.mcp.json x; touch -r ~/time d/7/7'; "
		  "held"),
		"d/7/7/.mcp.json");
}
