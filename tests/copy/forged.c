/* What no git would make in a copy does not reach the project. */
#include "copy/support.h"

TestSuite(copy_forged, .init = make_project);

/* Where the file system ignores case, that is a git directory. */
Test(copy_forged, git_directory_in_capitals_stays_behind)
{
	in_copy("mkdir -p sub/.GIT; touch sub/file sub/.GIT/config");
	assert_prints("dev-sandbox apply; ls -A sub", "file");
}

Test(copy_forged, commit_with_a_git_directory_in_its_tree_does_not_arrive)
{
	in_copy("tree=$(printf \"040000 tree %s\\t.git\\n\" $(git rev-parse HEAD:src) | git mktree); "
		"git branch odd $(git commit-tree -m odd $tree)");
	assert_fails("dev-sandbox apply", "hasDotgit");
	assert_prints("git branch --format='%(refname:short)'; git fsck", "main");
}
