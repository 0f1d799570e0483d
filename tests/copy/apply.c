/* dev-sandbox apply, and its undo. */
#include "copy/support.h"

TestSuite(copy_apply, .init = make_project);

static void assert_conflict(const char *command, const char *reason)
{
	assert_runs(LIB "source_listing >~/before");
	assert_exits(command, 1, reason);
	assert_runs(LIB "source_listing | diff ~/before - >&2");
}

Test(copy_apply, merges_with_what_the_user_changed)
{
	in_copy("sed -i s/^2$/two/ src/a.txt; chmod +x src/lib/b.txt; echo same >both; ln -s README l");
	assert_runs("sed -i s/^19$/nineteen/ src/a.txt; echo mine | tee -a src/lib/b.txt README; "
		    "echo same >both; dev-sandbox apply");
	assert_prints("grep '[a-z]' src/a.txt; tail -1 src/lib/b.txt; test -x src/lib/b.txt; cat l",
		      "two\nnineteen\nmine\nreadme\nmine");
	assert_fails("dev-sandbox diff", "this project has no copy");
}

Test(copy_apply, edits_follow_renames_on_either_side)
{
	in_copy("git mv src/lib lib; sed -i s/^102$/theirs/ lib/b.txt; sed -i s/^2$/two/ src/a.txt");
	assert_runs("sed -i s/^119$/ours/ src/lib/b.txt; mv src/a.txt c.txt; dev-sandbox apply");
	assert_prints("grep -h '[a-z]' lib/b.txt c.txt; ls src", "theirs\nours\ntwo");
}

Test(copy_apply, conflict_changes_nothing_and_keeps_the_copy)
{
	in_copy("echo a >README; rm src/a.txt; echo a >>src/lib/b.txt; echo a >new; touch fine; "
		"git commit -qam x");
	assert_runs("echo b | tee README new >>src/a.txt; rm src/lib/b.txt");
	assert_conflict("dev-sandbox apply", "conflict: README: changed on both sides");
	assert_prints(
		"dev-sandbox apply 2>&1 | grep -o 'conflict: [^:]*'",
		"conflict: README\nconflict: new\nconflict: src/a.txt\nconflict: src/lib/b.txt");
	assert_prints("git checkout -q .; rm new; dev-sandbox apply; cat README fine", "a");
}

Test(copy_apply, binaries_and_different_renames_conflict)
{
	assert_runs("(printf '\\0'; seq 20) >bin");
	in_copy("echo a >>bin; mv src/a.txt one");
	assert_runs("sed -i 2d bin; mv src/a.txt two");
	assert_conflict("dev-sandbox apply", "bin: changed on both sides");
	assert_conflict("dev-sandbox apply", "src/a.txt: renamed to two");
}

Test(copy_apply, directory_with_the_users_files_stays)
{
	in_copy("rm -r src/lib; touch src/lib");
	assert_runs("touch src/lib/mine.log");
	assert_conflict("dev-sandbox apply", "src/lib: to be a file");
	assert_prints("dev-sandbox --copy-name copy-1 -- rm src/lib; dev-sandbox apply; ls src/lib",
		      "mine.log");
}

Test(copy_apply, follows_no_link_out_of_the_project)
{
	put("~/outside/b.txt", "private");
	in_copy("echo x >src/lib/new");
	assert_runs("mv src/lib ~/lib; ln -s ~/outside src/lib");
	assert_conflict("dev-sandbox apply", "src/lib: to be a directory");
	assert_runs("rm src/lib; mv ~/lib src; dev-sandbox discard");
	in_copy("rm -r src/lib; ln -s ~/outside src/lib; ln -s ~/outside/b.txt leak");
	assert_runs("dev-sandbox diff >~/patch; ! grep private ~/patch");
	assert_prints(
		"dev-sandbox apply; test -L src/lib; dev-sandbox apply --undo; cat ~/outside/*",
		"private");
}

Test(copy_apply, setuid_bits_and_git_directories_stay_behind)
{
	in_copy("echo x >tool; chmod 6755 tool; git init -q sub; echo x >sub/f; touch .git/hooks/x");
	assert_exits("dev-sandbox apply", 0, "sub/.git was made in the copy and stays behind");
	assert_prints("stat -c %a tool; ls -A sub; test ! -e .git/hooks/x", "755\nf");
}

Test(copy_apply, ignored_files_come_only_when_asked_for)
{
	assert_runs(
		"mkdir node_modules/{gone,redone}; touch node_modules/{gone,redone}/old old.log");
	in_copy("echo x >README; echo x >new.log; rm old.log; cd node_modules; echo x >pkg/index.js; "
		"rm -r gone redone pkg/1.js; mkdir redone; touch redone/new");
	assert_exits("dev-sandbox apply", 0, "ignored files stay behind");
	assert_prints("ls *.log; cat node_modules/pkg/index.js", "old.log\nreal");
	assert_runs("dev-sandbox apply --undo; echo mine >new.log");
	assert_conflict("dev-sandbox apply --ignored", "new.log: ignored, and changed");
	assert_prints("rm new.log; dev-sandbox apply --ignored; ls *.log; cd node_modules; "
		      "cat pkg/index.js; ls . redone; test ! -e pkg/1.js -a -e pkg/2.js",
		      "new.log\nx\n.:\npkg\nredone\n\nredone:\nnew");
}

Test(copy_apply, commits_arrive_as_branches)
{
	assert_runs("git branch dev-sandbox/copy-1");
	in_copy("git switch -qc side; git commit -q --allow-empty -m aside; git switch -q main; "
		"echo x >README; git commit -qam second; touch loose");
	assert_exits("git commit -q --allow-empty -m mine; dev-sandbox apply", 0,
		     "on the branch dev-sandbox/copy-1-2");
	assert_prints("git fsck --strict; git log --format=%s dev-sandbox/copy-1-2; git status -s; "
		      "git log --format=%s -1; git log --format=%s -1 dev-sandbox/copy-1-side",
		      "second\nfirst\n M README\n?? loose\nmine\naside");
	assert_prints(
		"dev-sandbox apply --undo; git branch; dev-sandbox diff --list",
		"  dev-sandbox/copy-1\n* main\ncopy-1       1 file changed, 1 added, 2 commits");
	assert_runs("dev-sandbox apply; git rev-parse dev-sandbox/copy-1-2");
}

Test(copy_apply, damaged_history_stops_it_until_the_user_lets_that_go)
{
	in_copy("echo x >README; git commit -qam x; echo [ >.git/config");
	assert_fails("dev-sandbox apply", "--no-commits");
	assert_prints("cat README; dev-sandbox apply --no-commits; cat README", "readme\nx");
}

Test(copy_apply, commits_in_a_submodule_arrive_there)
{
	assert_runs(
		"git clone -q . ~/origin; git -c protocol.file.allow=always submodule -q add ~/origin "
		"sub; git commit -qm sub");
	in_copy("cd sub; echo x >README; git -c user.name=T -c user.email=t@example.com commit -qam in");
	assert_prints(
		"dev-sandbox apply; cd sub; cat README; git log -1 --format=%s dev-sandbox/copy-1",
		"x\nin");
}

Test(copy_apply, linked_worktree_has_a_copy_of_its_repository)
{
	assert_runs("git worktree add -q ~/linked; cd ~/linked; dev-sandbox --copy -c "
		    "'set -e; echo x >README; git commit -qam second; git branch -qD main 2>&1 || "
		    "git update-ref -d refs/heads/main'");
	assert_prints("git log --all --format=%s main", "first");
	assert_prints("cd ~/linked; dev-sandbox apply; git log --format=%s dev-sandbox/copy-1",
		      "second\nfirst");
	assert_runs("mkdir ~/forged; cd ~/forged; echo gitdir: ~/project/.git >.git");
	assert_fails("cd ~/forged; dev-sandbox --copy -- git log", "not a git repository");
}

Test(copy_apply, guarded_files_are_held_for_review)
{
	in_copy("echo evil >.mcp.json; echo x >README; git add .; git commit -qm x");
	assert_exits("dev-sandbox apply", 0, "review");
	assert_prints("cat README; test ! -e .mcp.json", "x");
	assert_prints("dev-sandbox review --accept .mcp.json >&2; cat .mcp.json", "evil");
}

Test(copy_apply, rules_of_the_profile_that_ran_count_too)
{
	put("~/strict.ini", "[sandbox]\nextends = base\n[guard]\npath = run.sh\n");
	assert_runs("dev-sandbox --copy --profile ~/strict.ini -c 'echo x | tee run.sh other.sh'");
	assert_prints("dev-sandbox apply; ls *.sh", "other.sh");
}

Test(copy_apply, file_saved_while_it_merges_is_not_overwritten)
{
	in_copy("sed -i s/^2$/two/ src/a.txt; echo theirs >README");
	put("~/bin/git",
	    "#!/bin/sh\n[ $1 != merge-file ] || { sleep 0.02; echo saved >" TEST_PROJECT
	    "/README; }\n"
	    "exec /usr/bin/git \"$@\"\n");
	assert_fails("chmod +x ~/bin/git; sed -i 19d src/a.txt; PATH=~/bin:$PATH dev-sandbox apply",
		     "README was saved just now");
	assert_conflict("dev-sandbox apply", "README: changed on both sides");
}

Test(copy_apply, undo_keeps_later_edits_and_brings_the_copy_back)
{
	assert_fails("dev-sandbox apply --undo", "nothing to undo");
	in_copy("sed -i s/^2$/two/ src/a.txt; echo x >new; rm README");
	assert_runs("dev-sandbox apply; sed -i s/^19$/later/ src/a.txt; echo y >new");
	assert_conflict("dev-sandbox apply --undo", "conflict: new");
	in_copy("touch other");
	assert_exits("echo x >new; dev-sandbox apply --undo", 0, "the copy copy-1-2 is back");
	assert_prints("git status -s; grep '[a-z]' src/a.txt", " M src/a.txt\nlater");
	assert_prints("dev-sandbox --copy-name copy-1-2 -- cat new", "x");
}

/* Kills it before its first, second, third... call of each kind, until it gets through. */
Test(copy_apply, can_be_finished_or_undone_after_a_kill_at_any_point)
{
	need("strace -o /dev/null true", "strace");
	assert_runs(LIB "source_listing >~/old");
	in_copy("rm -r src/lib README; echo x >src/lib; mkdir README; echo y >README/f; echo z >>src/a.txt");
	assert_runs(LIB "cd $(copies_directory)/*/tree; source_listing >~/new");
	assert_runs(
		LIB
		"kills=0; for call in renameat,renameat2 unlinkat mkdirat; do "
		"for ((n = 1; ; n++)); do "
		"  strace -o /dev/null -e inject=$call:signal=KILL:when=$n dev-sandbox apply && break; "
		"  if ((++kills % 2)); then "
		"    dev-sandbox apply || true; source_listing | diff ~/new - >&2; "
		"  fi; "
		"  dev-sandbox apply --undo || true; source_listing | diff ~/old - >&2; "
		"done; source_listing | diff ~/new - >&2; dev-sandbox apply --undo; done; "
		"((kills > 10))");
}

/* A patch knows no empty directories and few modes, so of it only the contents are checked. */
static void check_random_changes(int seed)
{
	assert_runs(text_format(
		LIB
		"mutate=$STAGE/tests/copy/mutate.py; python3 $mutate 1%d 40; source_listing >~/old; "
		"dev-sandbox --copy -- python3 - %d 60 <$mutate; "
		"(cd $(copies_directory)/*/tree; source_listing >~/new); "
		"source_listing | diff ~/old - >&2; dev-sandbox diff >~/patch; "
		"rm -rf ~/twin; cp -a . ~/twin; find ~/twin -name .git -prune -o -type d -print0 | sort -zr | "
		"xargs -0 rmdir --ignore-fail-on-non-empty; git -C ~/twin apply --allow-empty ~/patch; "
		"dev-sandbox apply; source_listing | diff ~/new - >&2; "
		"contents() { source_listing | grep -E '^[0-9]| l 777 '; }; "
		"diff <(contents) <(cd ~/twin; contents) >&2; "
		"dev-sandbox apply --undo; source_listing | diff ~/old - >&2; dev-sandbox discard",
		seed, seed));
}

Test(copy_apply, users_edit_follows_a_plain_rename)
{
	in_copy("git mv src moved");
	assert_runs("sed -i 1s/1/one/ src/a.txt; cp src/a.txt ~/edited; dev-sandbox apply; "
		    "cmp moved/a.txt ~/edited; test ! -e src; "
		    "dev-sandbox apply --undo; cmp src/a.txt ~/edited; test ! -e moved");
}

Test(copy_apply, every_stash_arrives)
{
	assert_runs(
		"dev-sandbox --copy -c 'for n in one two; do echo $n >README; git stash -q; done'; "
		"dev-sandbox apply; "
		"test $(git show dev-sandbox/copy-1-stash:README) = two; "
		"test $(git show dev-sandbox/copy-1-stash-2:README) = one");
}

Test(copy_apply, commit_that_only_a_tag_leads_to_arrives)
{
	assert_prints(
		"dev-sandbox --copy -c 'echo tagged >README; git commit -qam one; git tag -am one v1; "
		"git reset -q --hard HEAD~'; dev-sandbox apply; git show dev-sandbox/copy-1-tag-v1:README",
		"tagged");
}

Test(copy_apply, content_that_is_only_staged_arrives)
{
	assert_exits(
		"dev-sandbox --copy -c 'echo staged >README; git add README; echo readme >README'",
		0, "kept the copy copy-1: staged changes;");
	assert_prints("dev-sandbox apply; git show dev-sandbox/copy-1-index:README; git status -s; "
		      "git fsck --strict; dev-sandbox apply --undo; git branch",
		      "staged\n* main");
	assert_prints("dev-sandbox apply; git show dev-sandbox/copy-1-index:README", "staged");
}

Test(copy_apply, staged_content_arrives_from_a_conflict_and_from_a_linked_worktree)
{
	assert_runs(
		"git switch -qc side; echo side >README; git commit -qam side; git switch -q main; "
		"echo main >README; git commit -qam main; git worktree add -q ~/linked");
	assert_prints("cd ~/linked; dev-sandbox --copy -c 'git merge side; echo staged >\" n\"; "
		      "git add \" n\"; rm \" n\"' >&2; dev-sandbox apply; "
		      "git show 'dev-sandbox/copy-1-index: n'",
		      "staged");
}

Test(copy_apply, staging_that_the_files_carry_makes_no_branch)
{
	assert_runs("echo mine >mine; git add mine");
	in_copy("git mv src app; echo x >README; echo y >new; git add -A; echo z >>app/a.txt");
	assert_prints("dev-sandbox apply; git branch", "* main");
}

Test(copy_apply, commits_that_only_the_reflog_or_another_ref_leads_to_arrive)
{
	assert_exits(
		"dev-sandbox --copy -c 'for n in one two; do echo $n >README; git commit -qam $n; "
		"git reset -q --hard HEAD~; done; "
		"git update-ref refs/wip $(git commit-tree -m three HEAD^{tree})'",
		0, "kept the copy copy-1: 3 commits;");
	assert_prints("dev-sandbox apply; git fsck --strict; "
		      "git log --no-merges --format=%s main..dev-sandbox/copy-1-reflog | sort",
		      "one\nthree\ntwo");
}

Test(copy_apply, branch_of_another_worktree_keeps_its_name_and_none_is_in_the_way)
{
	assert_runs("git branch dev-sandbox");
	in_copy("git worktree add -q /tmp/side; cd /tmp/side; git commit -q --allow-empty -m aside");
	assert_prints("dev-sandbox apply; git log -1 --format=%s dev-sandbox-copy-1-side", "aside");
}

Test(copy_apply, git_directory_of_another_name_is_no_source)
{
	assert_runs("mv .git .bare; echo gitdir: .bare >.git");
	in_copy("git commit -q --allow-empty -m second");
	assert_prints(
		"dev-sandbox apply; git log --format=%s; git log -1 --format=%s dev-sandbox/copy-1",
		"first\nsecond");
	assert_prints("dev-sandbox --copy -- rm -r .bare; dev-sandbox diff --list", "");
}

Test(copy_apply, lfs_objects_come_with_the_commits_if_their_names_are_true)
{
	in_copy("id=$(echo large | sha256sum | cut -c-64); git commit -q --allow-empty -m x; "
		"mkdir -p .git/lfs/objects/${id:0:2}/${id:2:2}; cd $_; echo large >$id; "
		"echo forged >${id%????}0000");
	assert_prints("dev-sandbox apply; find .git/lfs -type f -exec cat {} +", "large");
}

Test(copy_apply, what_was_only_fetched_is_no_change)
{
	assert_runs("git clone -q . ~/upstream; git remote add origin ~/upstream; cd ~/upstream; "
		    "git commit -q --allow-empty -m theirs; git tag v2");
	assert_prints("dev-sandbox --copy --ro ~/upstream -c 'git fetch -q; git tag' 2>&1", "v2");
}

Test(copy_apply, file_added_by_force_in_an_overlay_arrives)
{
	in_copy("cd node_modules/pkg; echo x | tee index.js new.js other.js; git add -f index.js new.js");
	assert_prints("dev-sandbox diff | grep '^[-+][rx]'", "-real\n+x\n+x");
	assert_prints(
		"dev-sandbox apply; cd node_modules/pkg; cat index.js new.js; test ! -e other.js",
		"x\nx");
	in_copy("git add -f node_modules/pkg/index.js");
	assert_prints(
		"dev-sandbox apply; git show dev-sandbox/copy-1-index:node_modules/pkg/index.js",
		"x");
}

/* With --ignored the project ends up as the sandbox saw it. */
static void check_ignored_changes(const char *script)
{
	assert_runs(text_format(
		LIB
		"all='listing -name .git -prune -o'; $all >~/old; "
		"dev-sandbox --copy -c \"set -e; $(declare -f listing); \"'%s; '\"$all\" >~/new; "
		"dev-sandbox apply --ignored; $all | diff ~/new - >&2; "
		"dev-sandbox apply --undo; $all | diff ~/old - >&2; dev-sandbox discard",
		script));
}

Test(copy_apply, overlay_that_was_removed_remade_or_moved_arrives_when_asked_for)
{
	assert_runs("mv node_modules src/");
	check_ignored_changes("rm -r src/node_modules");
	check_ignored_changes("rm -r src/node_modules; mkdir -p src/node_modules/pkg; "
			      "echo real >src/node_modules/pkg/index.js");
	check_ignored_changes("rm -r src/node_modules; touch src/node_modules");
	check_ignored_changes("rm -r src/node_modules/pkg; ln -s .. src/node_modules/pkg");
	check_ignored_changes("mv src app; rm app/node_modules/pkg/1.js; touch app/node_modules/x");
}

/* COPY_SEEDS=1000 tries more. */
static int last_seed(void)
{
	const char *seeds = getenv("COPY_SEEDS");

	return seeds ? (int)strtol(seeds, NULL, 10) : 8;
}

Test(copy_apply, project_equals_the_copy_after_random_changes)
{
	for (int seed = 1; seed <= last_seed(); seed++)
		check_random_changes(seed);
}

/* What makes it large gets a name that is spared. */
Test(copy_apply, project_equals_the_copy_after_random_changes_in_an_overlay)
{
	assert_runs("cd node_modules; mv pkg node_modules; cp $STAGE/tests/copy/mutate.py ..");
	for (int seed = 1; seed <= last_seed(); seed++) {
		assert_runs(text_format("cd node_modules; python3 ../mutate.py 1%d 40", seed));
		check_ignored_changes(
			text_format("(cd node_modules; python3 ../mutate.py %d 30)", seed));
	}
}
