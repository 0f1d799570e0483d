/* Profiles, the project's files and options together. */
#include "support/world.h"

#define CONFIG "~/.config/dev-sandbox"

Test(layers, later_ones_replace_values_and_add_to_lists)
{
	sh_admin("own_etc");
	put("/etc/dev-sandbox/config.ini",
	    "[env]\nA=1\nB=1\nC=1\nD=1\nE=1\nF=1\nG=1\n[mounts]\ndir=/one\n");
	put("/etc/dev-sandbox/profiles/shell.ini", "[env]\nB=2\nC=2\n");
	put(CONFIG "/config.ini", "[env]\nC=3\nD=3\n");
	put(CONFIG "/profiles/shell.ini", "[env]\nD=4\nE=4\n[mounts]\ndir=/two\n");
	put(".dev-sandbox.ini", "[env]\nE=5\nF=5\n");
	put(".sandbox.env", "F=6\nG=6\n");
	assert_prints(
		"dev-sandbox trust >/dev/null; dev-sandbox --env G=7 -c 'cd /one && cd /two && echo $A$B$C$D$E$F$G'",
		"1234567");
	assert_prints("dev-sandbox --no-project-config -c 'echo $E$F'", "41");
}

Test(layers, empty_value_clears_a_list)
{
	put(CONFIG "/config.ini", "[pass-env]\nname =\nname = ONLY\n");
	assert_prints("ONLY=1 dev-sandbox -c 'echo $ONLY ${LANG-none}'", "1 none");
}

Test(layers, new_profile_needs_only_a_file)
{
	put(CONFIG "/profiles/first.ini", "[sandbox]\ncommand = printf [%s]\n");
	put(CONFIG "/profiles/second.ini", "[sandbox]\nextends = first\n");
	assert_prints("dev-sandbox second --net 'a b' --", "[--net][a b][--]");
	assert_prints(
		"ln -s $STAGE/bin/dev-sandbox ~/dev-sandbox-second; ~/dev-sandbox-second --sandbox-net none --help --sandbox-x",
		"[--help][--sandbox-x]");
	assert_prints("dev-sandbox --profile " CONFIG
		      "/profiles/second.ini -- printenv DEV_SANDBOX_PROFILE",
		      "second");
	put(CONFIG "/profiles/first.ini", "[sandbox]\nextends = second\n");
	assert_exits("dev-sandbox second", 125, "first.ini:2: the profile 'second' extends itself");
}

Test(layers, fragments_and_standing_options_apply)
{
	put(CONFIG "/profiles/with/mine.ini",
	    "[env]\nA = fragment\n[sandbox]\noptions = --hostname box --dir $HOME/made\n");
	assert_prints(
		"DEV_SANDBOX_ARGS='--with mine --env \"B=b c\"' dev-sandbox -c 'cd ~/made && echo $A $B $HOSTNAME'",
		"fragment b c box");
	assert_exits("dev-sandbox --with mien -- true", 125, "did you mean 'mine'?");
}

Test(layers, files_as_windows_saves_them_give_the_same)
{
	put(CONFIG "/config.ini", "\xef\xbb\xbf[env]\r\nA = a\r\n");
	put(".sandbox.env",
	    "\xef\xbb\xbf# note\r\n  export B = \"b\r\nc\" # note\r\nC=$HOME d # note\r\nD='#'\r\n");
	assert_prints("dev-sandbox -- printenv A B C D", "a\nb\nc\n$HOME d\n#");
	assert_exits("echo A=1 | iconv -t UTF-16 >.sandbox.env; dev-sandbox -- true", 125,
		     "save the file as UTF-8");
	assert_exits("printf 'A=1\\nB\\n' >.sandbox.env; dev-sandbox -- true", 125,
		     ".sandbox.env:2: expected NAME=VALUE");
}

Test(layers, dotenv_has_no_effect_on_the_launcher)
{
	put(".sandbox.env",
	    "DEV_SANDBOX_ARGS=--rw /home\nXDG_STATE_HOME=/home/planted\nHOME=/home/planted\nDEV_SANDBOX=no\n");
	assert_prints("dev-sandbox -c 'echo $DEV_SANDBOX $HOME; ls /home'; test ! -e /home/planted",
		      "enabled /home/planted\ntester");
}

Test(layers, project_files_cannot_lead_out_hang_or_fill_memory)
{
	put("~/secret", "TOKEN=made-up\n");
	put(".env", "A=inside\n");
	assert_prints("ln -s .env .sandbox.env; dev-sandbox -- printenv A", "inside");
	assert_exits("ln -sf ../secret .sandbox.env; dev-sandbox -- true", 125,
		     "leaves the project");
	assert_exits("rm .sandbox.env; mkfifo .sandbox.env; dev-sandbox -- true", 125,
		     "not a regular file");
	assert_exits("rm .sandbox.env; truncate -s 100G .dev-sandbox.ini; dev-sandbox -- true", 125,
		     "larger than");
}

Test(layers, project_file_applies_only_in_an_accepted_version)
{
	assert_exits(
		"dev-sandbox -c \"printf '[env]\\nA=1\\n' >.dev-sandbox.ini\"; dev-sandbox -- true",
		125, "dev-sandbox trust");
	assert_prints("dev-sandbox trust; dev-sandbox -- printenv A", "+ [env]\n+ A=1\n1");
	assert_exits("sed -i s/1/2/ .dev-sandbox.ini; dev-sandbox -- true", 125, "has changed");
	assert_prints(
		"dev-sandbox trust; sed -i s/2/1/ .dev-sandbox.ini; dev-sandbox -- printenv A",
		"  [env]\n- A=1\n+ A=2\n1");
	assert_exits("rm .dev-sandbox.ini; dev-sandbox -- true", 125, "was removed");
	assert_runs("dev-sandbox trust; dev-sandbox -- true");
}

Test(layers, planted_git_directory_does_not_shed_the_project_file)
{
	put("sub/key", "secret");
	put(".dev-sandbox.ini", "[mounts]\nhide = sub/key\n");
	assert_runs("git init -q; dev-sandbox trust; dev-sandbox -- mkdir sub/.git");
	assert_exits("cd sub; dev-sandbox -- cat key", 125, "would be a project of its own");
	assert_fails("cd sub; dev-sandbox --project .. -- cat key", "Permission denied");
	assert_prints("cd sub; dev-sandbox --project . -- true; dev-sandbox -- cat key", "secret");
}

Test(layers, terminal_shows_the_change_and_asks)
{
	put(".dev-sandbox.ini", "[env]\nA = \033[2Kone\n");
	assert_runs(
		"term_start; term_type 'dev-sandbox -- touch ran; echo status $?'; term_await Accept\n"
		"term_shows '^[+] A = .x1b.2Kone'; term_type n; term_await 'status 125'; test ! -e ran");
	assert_runs("term_type 'clear; dev-sandbox -- touch ran'; await '! term_shows status'\n"
		    "term_await Accept; term_type y; await test -e ran");
}
