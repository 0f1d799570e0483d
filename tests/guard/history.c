/* What the repository held before the run passes in silence, and only that. */
#include "guard/cases.h"

#define VERSIONS                                                                                   \
	"write .vscode/tasks.json old; repo; write .vscode/tasks.json main; commit; "              \
	"git checkout -qb topic; write .vscode/tasks.json topic; hook .husky/pre-push true; "      \
	"commit; git checkout -q main; "

Test(guard_history, switching_branches_asks_nothing)
{
	assert_prints(G(VERSIONS
			"quietly 'git checkout -q topic; write file two; commit; git gc -q'; "
			"cat .vscode/tasks.json; quietly 'git checkout -q main~'; "
			"cat .vscode/tasks.json; git status -s"),
		      "topic\nold");
}

Test(guard_history, also_in_a_linked_worktree_with_sha256_and_crlf)
{
	assert_prints(
		G("mkdir ../main; cd ../main; export GIT_DEFAULT_HASH=sha256; " VERSIONS
		  "git config core.autocrlf true; git worktree add -q ../project; cd ../project; "
		  "quietly 'git checkout -q topic'; cat .vscode/tasks.json"),
		"topic\r");
}

Test(guard_history, users_stashed_file_comes_back_unasked)
{
	assert_prints(
		G("repo; write .mcp.json mine; git stash -qu; quietly 'git stash pop -q' >&2; "
		  "quietly 'mv .mcp.json away'; quietly 'mv away .mcp.json'; cat .mcp.json"),
		"mine");
}

Test(guard_history, commit_made_in_the_run_does_not_count_then_or_later)
{
	assert_prints(
		G("repo; inside 'write .mcp.json x; commit'; held; inside 'git checkout -q .'; "
		  "test ! -e .mcp.json; dev-sandbox review --reject; inside 'git checkout -q .'; "
		  "test ! -e .mcp.json"),
		".mcp.json");
}

Test(guard_history, content_from_another_path_does_not_count)
{
	assert_prints(G("repo; inside 'cp file .mcp.json'; held"), ".mcp.json");
}

Test(guard_history, forged_object_does_not_count)
{
	assert_prints(G(VERSIONS
			"inside 'loose() { git rev-parse $1 | sed \"s|..|.git/objects/&/|\"; }; "
			"write .vscode/tasks.json forged; commit; "
			"cp -f $(loose HEAD:.vscode) $(loose topic:.vscode); "
			"git show topic:.vscode/tasks.json'; cat .vscode/tasks.json"),
		      "forged\nmain");
}
