/* Working in a copy. */
#include "copy/support.h"

TestSuite(copy, .init = make_project);

Test(copy, nothing_inside_alters_the_project_or_its_history)
{
	assert_runs(LIB "listing >~/before");
	assert_prints(
		"dev-sandbox --copy -c 'pwd; git log --format=%s; cat node_modules/pkg/index.js'",
		TEST_PROJECT "\nfirst\nreal");
	in_copy("echo x >>README; git commit -qam second; git gc -q --prune=now; "
		"echo x >node_modules/pkg/index.js; rm -rf .git src node_modules/*; test ! -e .git");
	assert_fails("dev-sandbox --copy -- touch /run/dev-sandbox/objects/0/x", "Read-only");
	assert_runs(LIB "listing | cmp - ~/before");
}

Test(copy, no_share_leads_to_the_real_project)
{
	assert_runs(
		"dev-sandbox --copy --rw . --rw src -c 'rm README src/a.txt'; ls README src/a.txt");
	assert_fails("dev-sandbox --copy --bind src /other -- true", "the real project could be");
	assert_runs("dev-sandbox --copy --ro-bind src /other -- ls /other/a.txt");
}

Test(copy, vanishes_unless_something_changed)
{
	assert_prints(LIB
		      "dev-sandbox --copy -c 'git status -s; touch README; echo x >y; rm y' 2>&1; "
		      "ls -A $(copies_directory)",
		      "");
	assert_exits("dev-sandbox --copy -c 'echo x >>README; touch new; rm src/a.txt; exit 3'", 3,
		     "kept the copy copy-1: 1 file changed, 1 added, 1 deleted;");
	assert_exits("dev-sandbox --copy -c 'echo x >out.log'", 0, "only ignored files changed");
	assert_exits("dev-sandbox --copy -c 'git commit -q --allow-empty -m x'", 0, ": 1 commit;");
}

Test(copy, change_that_restores_size_and_time_is_found)
{
	in_copy("cp -p README /tmp/r; echo README >README; touch -r /tmp/r README");
	assert_prints("dev-sandbox diff | tail -1", "+README");
}

Test(copy, named_copies_are_apart_and_can_be_entered_again)
{
	assert_runs("dev-sandbox --copy-name one -c 'echo 1 | tee README node_modules/new'; "
		    "dev-sandbox --copy-name two -c 'echo 2 >README'");
	assert_prints("dev-sandbox --copy-name one -- cat README node_modules/new", "1\n1");
	assert_prints("dev-sandbox --copy-name two -c 'cat README; ls node_modules'", "2\npkg");
	assert_fails("dev-sandbox apply",
		     "name one of this project's copies: one (1 file changed)");
	assert_fails("dev-sandbox discard three", "there is no copy 'three'");
	assert_prints("dev-sandbox discard one; dev-sandbox diff --list",
		      "two          1 file changed");
	assert_prints(LIB "dev-sandbox discard; ls -A $(copies_directory); cat README", "readme");
	assert_fails("dev-sandbox --copy-name ../x -- true", "will not do");
}

Test(copy, copy_in_use_can_be_read_but_not_taken)
{
	assert_runs("dev-sandbox --copy-name one -c 'echo 1 >README; exec sleep 600' &>/dev/null & "
		    "echo $! >~/pid; await 'dev-sandbox diff | grep -x +1'");
	assert_prints("dev-sandbox --copy-name one -- pgrep -c sleep", "1");
	assert_fails("dev-sandbox --copy-name one --net none -- true",
		     "a sandbox is working in the copy one");
	assert_fails("dev-sandbox apply", "a sandbox is working");
	assert_fails("dev-sandbox discard", "a sandbox is working");
	assert_prints("dev-sandbox --copy -- cat README", "readme");
	assert_prints("kill -9 $(cat ~/pid); await dev-sandbox apply; cat README", "1");
}

Test(copy, later_edits_on_the_host_do_not_show)
{
	assert_runs("dev-sandbox --copy-name one -- touch x; echo later | tee README src/new top");
	assert_prints("dev-sandbox --copy-name one -c 'cat README; git status -s'", "readme\n?? x");
}

Test(copy, directories_can_be_renamed_even_around_an_overlay)
{
	assert_runs("mv node_modules src/");
	assert_prints(
		"dev-sandbox --copy-name one -c 'echo 1 >src/node_modules/new; git mv src app; "
		"stat -fc %T app/node_modules'",
		"overlayfs");
	assert_prints("dev-sandbox --copy-name one -c 'cd app/node_modules; cat new pkg/index.js'",
		      "1\nreal");
	assert_prints("dev-sandbox apply; ls -A app src", "app:\na.txt\nlib\n\nsrc:\nnode_modules");
}

Test(copy, small_ignored_directories_are_ordinary)
{
	put("src/node_modules/x", "x");
	in_copy("mv src/node_modules src/old");
	assert_runs("dev-sandbox --copy --copy-ignored copy -- mv node_modules old");
}

Test(copy, overlay_can_be_removed_and_made_anew)
{
	assert_runs(LIB "ln -s . here; listing >~/before");
	assert_exits("dev-sandbox --copy-name one -c 'stat -fc %T node_modules | grep overlayfs && "
		     "rm -rf node_modules && mkdir node_modules'",
		     0, "only ignored files changed");
	assert_prints("dev-sandbox --copy-name one -- ls -A node_modules", "");
	in_copy("git clean -qfdX; test ! -e node_modules");
	in_copy("rm -r node_modules/*; cd src; rmdir $OLDPWD/here/node_modules/");
	in_copy("rm -r node_modules/*; ln -s node_modules link; rmdir link/ node_modules/. || "
		"rmdir node_modules");
	in_copy("find node_modules -delete");
	assert_runs(LIB "listing | cmp - ~/before");
}

Test(copy, rmdir_takes_nothing_but_an_emptied_overlay)
{
	assert_fails("dev-sandbox --copy-name one -c 'touch node_modules/mine; rmdir node_modules'",
		     "failed to remove");
	assert_fails("dev-sandbox --copy-name one -- rmdir src", "not empty");
	assert_fails("dev-sandbox --copy-name one --private node_modules -- rmdir node_modules",
		     "busy");
	assert_prints(
		"dev-sandbox --copy-name one -c 'rm -r node_modules/pkg; mkdir /tmp/node_modules; "
		"ln -s node_modules l; ! rmdir l && rmdir /tmp/node_modules; ls node_modules'",
		"mine");
}

Test(copy, all_is_copied_where_an_overlay_fails)
{
	sh_admin(
		"mkdir node_modules/m; mount -t tmpfs none node_modules/m; echo in >node_modules/m/f");
	assert_prints("dev-sandbox --copy -c 'cat node_modules/m/f; rm -r node_modules'", "in");
}

Test(copy, survives_the_removal_of_a_real_ignored_directory)
{
	assert_runs("dev-sandbox --copy-name one -- touch node_modules/new; rm -r node_modules");
	assert_prints("dev-sandbox --copy-name one -- ls node_modules", "new");
}

Test(copy, works_outside_git)
{
	assert_runs("rm -rf .git");
	in_copy("echo x >README; echo y >out.log");
	assert_prints("dev-sandbox apply; cat README; ls", "x\nREADME\nnode_modules\nsrc");
}

Test(copy, hidden_and_private_paths_pass_in_neither_way)
{
	assert_runs("mkdir .venv; echo s3cret | tee .env .venv/x node_modules/pkg/key");
	assert_prints(
		"dev-sandbox --copy-name one --hide .env --hide node_modules/pkg/key "
		"--private .venv --private deep/er -c 'ls .venv; touch .venv/y deep/er/z new; "
		"cat .env node_modules/pkg/key 2>&1 | grep -c denied'",
		"2");
	assert_runs(LIB "! grep -rs s3cret $(copies_directory)");
	assert_runs("dev-sandbox --copy-name one -c 'echo changed >.env; rm -r .venv'");
	assert_prints("dev-sandbox apply --ignored; cat .env .venv/*; ls",
		      "s3cret\ns3cret\nREADME\nnew\nnode_modules\nsrc");
}

Test(copy, ignores_what_git_ignores)
{
	put(".gitignore", "\xef\xbb\xbf*.o\r\n!keep.o\n/top\nout/\n!out/no\na/**/z\nb/**\n**/c/d\n"
			  "\\#x\nsp\\ \nq?[0-9]   \n*.log\n");
	put("src/.gitignore", "!*.o\n/lib/top\n");
	put("~/rules", "*.mine\n");
	assert_runs(
		"git config --global core.excludesFile '~/rules'; echo '*.info' >.git/info/exclude; "
		"rm -r node_modules; git add .; git commit -qm rules");
	put("~/make",
	    "for d in . src src/lib a a/m/n b out x/out x/c; do mkdir -p $d; for f in f.o keep.o "
	    "top no z d '#x' 'sp ' qq1 qq f.mine f.info; do echo $d $f >\"$d/$f\"; done; done; "
	    "echo >src/out; echo >out/forced; git add -f out/forced");
	for (int version = 2; version <= 4; version += 2)
		assert_runs(text_format(
			"git update-index --index-version %d; dev-sandbox --copy -- sh <~/make; "
			"rm -rf ~/twin; cp -a . ~/twin; (cd ~/twin; sh ~/make; git add -A; "
			"git diff --cached --numstat) >~/expected; "
			"dev-sandbox diff | git apply --numstat | diff ~/expected - >&2; dev-sandbox discard",
			version));
}

Test(copy, tracked_file_that_a_pattern_matches_is_source)
{
	assert_runs("git add -f node_modules/pkg/index.js; git commit -qm forced");
	in_copy("echo new | tee node_modules/pkg/index.js node_modules/pkg/1.js");
	assert_prints("dev-sandbox apply; cat node_modules/pkg/{index,1}.js", "new");
}

Test(copy, special_unreadable_and_huge_files_do_no_harm)
{
	in_copy("rm .gitignore .git/index; mkfifo .gitignore .git/index pipe; truncate -s 100G big; "
		"mkdir shut; echo x >shut/f; chmod 0 shut/f shut");
	assert_exits("dev-sandbox diff >~/patch", 1, "big is over 256 MB");
	assert_prints("grep -c ^diff ~/patch", "2");
	assert_prints("dev-sandbox apply; ls; stat -c %a shut; du -k big",
		      "README\nbig\nnode_modules\nshut\nsrc\n0\n0\tbig");
}

Test(copy, newer_format_is_refused)
{
	in_copy("touch x");
	assert_fails(LIB "sed -i '1s/1/2/' $(copies_directory)/*/record; dev-sandbox apply",
		     "from a newer dev-sandbox");
}

Test(copy, record_or_base_that_reaches_out_is_refused)
{
	static const char *const fields[] = { "l../.ssh", "r/srv/git", "gs*", "n../x" };

	put("~/victim", "");
	in_copy("touch x");
	assert_runs(LIB "cp $(copies_directory)/*/record ~");
	for (size_t i = 0; i < COUNT(fields); i++) {
		assert_runs(text_format(LIB "cd $(copies_directory)/*; cp ~/record .; "
					    "printf '%%s\\0' '%s' >>record",
					fields[i]));
		assert_fails("dev-sandbox --copy-name copy-1 -- true",
			     "reaches beyond the project");
		assert_fails("dev-sandbox apply", "reaches beyond the project");
	}
	assert_runs(LIB "cd $(copies_directory)/*; cp ~/record .; "
			"printf '1 33188 0 0 0 0 0 0 %s\\0' ~/victim >>base/list");
	assert_fails("dev-sandbox apply --ignored", "Bad message");
	assert_runs("dev-sandbox discard; ls ~/victim");
}

Test(copy, commits_go_to_no_repository_but_the_projects)
{
	assert_runs("git worktree add -q ~/linked; cd ~/linked; "
		    "dev-sandbox --copy -c 'echo x >README; git commit -qam x'; rm .git");
	assert_fails("cd ~/linked; dev-sandbox apply", "no longer the project's repository");
	assert_prints("cd ~/linked; dev-sandbox apply --no-commits; cat README", "x");
}

Test(copy, npm_installs_over_an_overlay)
{
	need("command -v npm", "npm");
	assert_runs(
		"rm -r node_modules; mkdir dep; cd dep; touch {1..300}.js; for v in 1 2; do "
		"echo '{\"name\":\"dep\",\"version\":\"'$v'.0.0\"}' >package.json; "
		"tar -C .. -czf ../dep-$v.tgz dep; done; cd ..; rm -r dep; echo {} >package.json; "
		"npm install --offline --no-audit ./dep-1.tgz");
	in_copy("npm install --offline --no-audit ./dep-2.tgz; grep 2.0.0 node_modules/dep/package.json");
	in_copy("npm ci --offline --no-audit; rm -rf node_modules; npm ci --offline --no-audit; "
		"grep 1.0.0 node_modules/dep/package.json");
	assert_runs("grep 1.0.0 node_modules/dep/package.json");
}
