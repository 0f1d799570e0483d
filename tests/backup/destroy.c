/* dev-sandbox destroy */
#include "backup/archive.h"

Test(destroy, without_a_terminal_needs_force)
{
	assert_exits(LIB "remember one; dev-sandbox destroy >~/said", 125, "pass --force");
	assert_prints(LIB "grep -c 'homes$' ~/said; recall", "1\none");
	assert_prints(LIB "dev-sandbox destroy --force >&2; find $states -mindepth 2", "");
	assert_runs("dev-sandbox destroy 2>&1 | grep 'has no sandbox state'");
}

Test(destroy, asks_at_a_terminal)
{
	assert_prints(LIB
		      "remember one; term_start; term_type 'dev-sandbox destroy; echo first=$?'\n"
		      "term_await 'y/N'; term_type ''; term_await first=1; recall\n"
		      "term_type 'clear; echo again$?; dev-sandbox destroy'; term_await ^again0\n"
		      "term_await 'y/N'; term_type y; term_await Removed; ls $states/projects",
		      "one");
}

Test(destroy, and_a_restore_take_turns)
{
	assert_prints(LIB "remember old; dev-sandbox backup ~/b >&2; remember new\n"
			  "term_start; term_type 'dev-sandbox destroy'; term_await 'y/N'\n"
			  "dev-sandbox restore ~/b & await 'grep -e \"->\" /proc/locks'\n"
			  "term_type y; term_await Removed; wait $!; recall",
		      "old");
}

Test(destroy, touches_neither_the_project_nor_other_state)
{
	put("file", "project");
	assert_prints(
		LIB
		"mkdir ~/other; (cd ~/other; remember other)\n"
		"dev-sandbox -c 'ln -s $PWD ~/link; mkdir -p ~/a/b; chmod 0 ~/a/b ~/a ~'\n"
		"survey . >~/before; dev-sandbox destroy --force >&2; survey . | cmp - ~/before\n"
		"ls $states/projects | wc -l; cd ~/other; recall",
		"1\nother");
}

Test(destroy, leaves_a_running_sandbox_unless_forced)
{
	assert_runs(LIB "remember one; start_sandbox");
	assert_exits("dev-sandbox destroy", 125, "dev-sandbox stop");
	assert_prints(LIB "dev-sandbox destroy --force >&2; ls $states/projects", "");
}

Test(destroy, finds_and_removes_the_state_of_projects_that_are_gone)
{
	assert_prints(LIB "remember one; for name in a b; do\n"
			  "mkdir ~/$name; (cd ~/$name; remember gone); rmdir ~/$name; done\n"
			  "dev-sandbox destroy --list | awk '{ print $2 }'",
		      "gone\ngone\npresent");
	assert_exits("dev-sandbox destroy --orphans", 125, "pass --force");
	assert_prints(
		LIB
		"dev-sandbox destroy --project ~/a --force >&2; ls $states/projects | wc -l\n"
		"dev-sandbox destroy --orphans --force >&2; ls $states/projects | wc -l; recall",
		"2\n1\none");
}

Test(destroy, by_force_stops_a_sandbox_that_outlasted_its_project)
{
	assert_exits(
		"mkdir ~/a; dev-sandbox --project ~/a up; rmdir ~/a; dev-sandbox destroy --orphans",
		125, "in use");
	assert_prints(
		LIB
		"dev-sandbox destroy --orphans --force >&2; ls $states/projects; await '! pgrep -x up'",
		"");
}

Test(destroy, warns_of_held_changes_even_those_of_a_killed_sandbox)
{
	assert_runs(LIB "git init -q; start_sandbox 'echo planted >.mcp.json'; kill -9 $!; wait");
	assert_exits("dev-sandbox destroy --force", 125, "dev-sandbox review");
	assert_prints("test ! -e .mcp.json; dev-sandbox destroy --force | grep held,",
		      "A change to .mcp.json is held, and was never reviewed");
}

Test(destroy, works_on_a_full_disk)
{
	sh_admin("mkdir ~/.local; mount -t tmpfs -o size=1m,nr_inodes=100 none ~/.local");
	assert_prints(LIB "remember one; touch $(state)/homes/shell/{1..100} 2>/dev/null || :\n"
			  "dev-sandbox destroy --force >&2; ls $states/projects",
		      "");
}
