/* dev-sandbox diff */
#include "copy/support.h"

TestSuite(copy_diff, .init = make_project);

Test(copy_diff, patch_is_one_that_git_applies)
{
	in_copy("git mv src/lib lib; echo x >>src/a.txt; chmod +x src/a.txt; rm README; "
		"ln -s src README; head -c 5000000 /dev/urandom >big; printf \"a\\0b\" >\"sp ace\\\"\"; "
		"printf end >\"$(printf \"new\\nline\")\"");
	assert_prints("dev-sandbox diff >~/patch; grep ^rename ~/patch",
		      "rename from src/lib/b.txt\nrename to lib/b.txt");
	assert_runs(LIB "git apply ~/patch; source_listing >~/got; cd $(copies_directory)/*/tree; "
			"source_listing | diff - ~/got >&2");
}

Test(copy_diff, patch_applies_where_a_directory_replaces_a_renamed_link)
{
	assert_runs("ln -s src link");
	in_copy("mv link old; mkdir link; echo x >link/f");
	assert_prints("dev-sandbox diff >~/patch; git apply ~/patch; readlink old; cat link/f",
		      "src\nx");
}

Test(copy_diff, is_against_the_snapshot_and_takes_paths)
{
	assert_runs("echo uncommitted >>README");
	in_copy("echo 1 >>README; echo 2 >>src/a.txt; echo 3 >out.log");
	assert_runs("echo later >>README");
	assert_prints("dev-sandbox diff --stat", " README    | 1 +\n src/a.txt | 1 +\n"
						 " 2 files changed, 2 insertions(+)");
	assert_prints("cd src; dev-sandbox diff copy-1 . | grep ^+", "+++ b/src/a.txt\n+2");
	assert_prints("dev-sandbox diff -- README | grep ^+", "+++ b/README\n+1");
	assert_prints("dev-sandbox diff --ignored out.log | grep ^+", "+++ b/out.log\n+3");
	assert_fails("dev-sandbox diff typo", "neither a copy nor a path");
}

Test(copy_diff, terminal_gets_colour_a_pager_and_no_control_characters)
{
	in_copy("printf \"\\033[2Jevil\\tend\\n\" >README; seq 100 >z");
	assert_runs(
		"term_start; term_type 'dev-sandbox diff'; term_await '^\\+.x1b.2Jevil\\s+end'; "
		"term_await '^:$'; tmux capture-pane -ep | grep $'\\e\\\\[31m-readme'; term_keys q; "
		"term_type 'echo back$?'; term_await back0");
}

Test(copy_diff, no_program_that_a_repository_names_is_run)
{
	put("trap",
	    "git config core.fsmonitor 'touch ~/ran'; git config diff.x.textconv 'touch ~/ran'\n"
	    "git config merge.x.driver 'touch ~/ran'; echo '* diff=x merge=x' >.gitattributes\n"
	    "hook=.git/hooks/reference-transaction\n"
	    "printf '#!/bin/sh\\ntouch ~/ran /real/ran' >$hook; chmod +x $hook\n");
	in_copy("echo end >>src/a.txt; git commit -qam x; sh trap");
	assert_runs("sh trap; sed -i 1d src/a.txt; dev-sandbox diff; dev-sandbox apply; "
		    "test ! -e ~/ran; test ! -e .git/ran; git rev-parse dev-sandbox/copy-1");
}
