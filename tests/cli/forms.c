/* The command line, the choice of project, and explain. */
#include "support/world.h"

Test(forms, mistakes_get_a_suggestion_and_status_125)
{
	assert_exits("dev-sandbox explian", 125, "did you mean 'explain'?");
	assert_exits("dev-sandbox make", 125, "dev-sandbox -- make");
	assert_exits("dev-sandbox --hid x", 125, "did you mean --hide?");
	assert_exits("dev-sandbox --ro", 125, "--ro needs PATH");
	assert_exits("dev-sandbox --net lan", 125, "not one of");
}

Test(forms, help_and_version_work_anywhere)
{
	assert_runs(
		"cd; dev-sandbox --help | grep -- --ephemeral; dev-sandbox --version | grep '^dev-sandbox [0-9]'; dev-sandbox ls --help | grep -- --json");
}

Test(forms, shell_reads_a_script_from_its_input)
{
	assert_prints("echo 'echo $DEV_SANDBOX' | dev-sandbox; dev-sandbox -c 'echo $0 $1' a b",
		      "enabled\na b");
}

Test(forms, project_is_the_work_tree_and_that_is_said_once)
{
	assert_prints(
		"git init -q; mkdir sub; cd sub; dev-sandbox -c 'touch ../top; pwd' 2>&1 | cut -c1-37; dev-sandbox -- true 2>&1",
		"dev-sandbox: the project is the whole\n" TEST_PROJECT "/sub");
	assert_fails("cd sub; dev-sandbox --project . -- cat ../top", "No such file");
}

Test(forms, home_and_what_holds_it_are_never_the_project)
{
	assert_exits("cd; dev-sandbox -- true", 125, "cannot be the project");
	assert_exits("dev-sandbox --project /home -- true", 125, "cannot be the project");
	assert_exits("cd /; dev-sandbox -- true", 125, "cannot be the project");
	assert_fails("git init -q ~; touch ~/file; dev-sandbox -- cat ~/file", "No such file");
}

Test(forms, system_and_shared_directories_are_never_the_project)
{
	assert_runs(
		"for path in /tmp /var/tmp /dev/shm /usr/local /sbin /etc /proc/sys; do\n"
		"dev-sandbox --project $path explain 2>&1 | grep 'belongs to the system'; done");
}

Test(forms, project_in_tmp_shows_nothing_else_of_it)
{
	assert_prints("top=$(mktemp -dp /tmp); trap 'rm -r $top' EXIT; mkdir $top/{project,other}\n"
		      "cd $top/project; dev-sandbox -c 'touch made; ls ..'; ls . .. | xargs",
		      "project\n.: made ..: other project");
}

Test(forms, odd_names_work)
{
	assert_prints(
		"mkdir $'a b,c:\\n\\xff'; cd a*; dev-sandbox -- touch made; dev-sandbox explain --json | jq -e .project >/dev/null; ls",
		"made");
}

Test(forms, explain_names_the_rule_and_the_option)
{
	put("~/.config/dev-sandbox/config.ini", "[mounts]\nhide = .env\nro = /srv/missing\n");
	put(".env", "");
	assert_runs("dev-sandbox explain .env | grep 'hidden by .*config.ini:2'");
	assert_runs("dev-sandbox explain ~/.ssh/key | grep -- '--ro /home/tester/.ssh/key'");
	assert_runs("dev-sandbox explain | grep '/srv/missing: No such file.*config.ini:3'");
	assert_prints(
		"for path in . /bin/sh ~/.config; do dev-sandbox explain $path --json | jq -c '[.reachable, .writable]'; done",
		"[true,true]\n[true,false]\n[false,false]");
}

Test(forms, explain_changes_nothing_and_prints_no_secret)
{
	assert_prints(
		"TOKEN=made-up dev-sandbox --env TOKEN explain | grep -E 'TOKEN|made-up'; ls -A ~",
		"  TOKEN  (--env)\nproject");
}

Test(forms, installation_works_from_any_prefix)
{
	assert_prints(
		"mkdir ~/prefix; cp -R $STAGE/{bin,libexec,share} ~/prefix; ln -s prefix/bin/dev-sandbox ~/link\n"
		"~/link -- echo ran; ~/link explain --json | jq -r .profile",
		"ran\nshell");
}
