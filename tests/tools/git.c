/* Git has the user's settings, without their tokens. */
#include "tools/tools.h"

Test(gitconfig, identity_aliases_and_ignore_file_come_along)
{
	put("~/.config/git/ignore", "*.swp");
	assert_prints(LIB "repository; git config --global alias.who 'log --format=\"%an <%ae>\"'; "
			  "touch a a.swp; dev-sandbox -c 'git add -A; git commit -qm a; git who; "
			  "git ls-files'",
		      "Test Er <tester@example.com>\na");
}

Test(gitconfig, stored_tokens_stay_outside)
{
	put("~/.git-credentials", "https://me:made-up@example.com\n");
	put("~/.gitconfig",
	    "[user]\nname = Me\npassword = made-up\n"
	    "[credential]\nhelper = !echo password=made-up\n"
	    "[github]\ntoken = made-up\n[sendemail]\nsmtpPass = made-up\n"
	    "[http \"https://example.com\"]\nextraHeader = Authorization: made-up\n"
	    "[url \"https://made-up@example.com/\"]\ninsteadOf = ex:\n"
	    "[alias]\nup = push https://me:made-up@example.com/repo\n"
	    "[diff \"https://made-up@example.com/\"]\nbinary = true\n"
	    "[includeIf \"hasconfig:remote.*.url:https://made-up@example.com/**\"]\n"
	    "path = more\n[include]\npath = more\n");
	put("~/more", "[gitlab]\ntoken = made-up\n[user]\nemail = me@example.com\n");
	assert_prints("dev-sandbox -c 'git config user.name; git config user.email; "
		      "! git config -l | grep made-up && ! grep -rs made-up /run /home'",
		      "Me\nme@example.com");
}

Test(gitconfig, settings_that_name_the_hosts_helpers_stay_outside)
{
	assert_prints("for key in editor fsmonitor sshCommand askPass gitProxy; do "
		      "git config --global core.$key x; done; "
		      "dev-sandbox -- git config --get-regexp '^core' '^x$'",
		      "core.editor x");
}

Test(gitconfig, a_private_key_is_not_taken_for_its_public_half)
{
	assert_prints(
		"ssh-keygen -q -t ed25519 -N '' -f ~/id; git config --global user.signingKey ~/id; "
		"key() { dev-sandbox -- git config user.signingKey | cut -d' ' -f1; }; "
		"key; cp ~/id ~/id.pub; key",
		"key::ssh-ed25519\n" TEST_HOME "/id");
}

Test(gitconfig, values_arrive_exactly)
{
	assert_runs(
		"value=$(printf ' a\"b\\\\c #;\\t\\n[core]\\npager = x '); "
		"git config --global alias.odd \"$value\"; git config --global 'diff.a\"b.c.x' y; "
		"diff <(git config --get-regexp '^(alias|diff|core)') "
		"<(dev-sandbox -- git config --get-regexp '^(alias|diff|core)')");
}

Test(gitconfig, conditional_includes_apply_where_they_do_outside)
{
	put("~/.gitconfig",
	    "[user]\nemail = home@example.com\n[includeIf \"gitdir:~/work/\"]\npath = ~/work.inc\n"
	    "[includeIf \"gitdir:./club/\"]\npath = club.inc\n");
	put("~/work.inc", "[user]\nemail = work@example.com\n[commit]\ngpgsign\n");
	put("~/club.inc", "[user]\nemail = club@example.com\n");
	assert_prints(
		"for at in project work/a club/b; do git init -q ~/$at; cd ~/$at; "
		"dev-sandbox -- git config user.email 2>&1 | cut -c-25; done",
		"home@example.com\ndev-sandbox: commits made\nwork@example.com\nclub@example.com");
}

Test(gitconfig, later_edits_on_the_host_arrive)
{
	put("~/.gitconfig", "[user]\nname = A\n[include]\npath = later\n");
	assert_prints("name() { dev-sandbox -- git config user.name; }; name; "
		      "git config -f ~/later user.name B; name; rm ~/later; name",
		      "A\nB\nA");
}

#define NAME_AND_EMAIL "-c 'git config --global user.name; git config --global user.email'"

Test(gitconfig, global_settings_are_global_inside_too)
{
	put("~/.config/git/config", "[user]\nname = Old\nemail = old@example.com\n");
	assert_prints("dev-sandbox " NAME_AND_EMAIL, "Old\nold@example.com");
	put("~/.gitconfig", "[user]\nname = Me\nemail = me@example.com\n");
	assert_prints("for home in '' --ephemeral; do dev-sandbox $home " NAME_AND_EMAIL "; "
		      "dev-sandbox $home -- git config --global user.name Inside; done | xargs",
		      "Me me@example.com Me me@example.com");
	assert_prints("dev-sandbox --ro ~/.gitconfig " NAME_AND_EMAIL, "Me\nme@example.com");
}

Test(gitconfig, global_settings_made_inside_stay_inside_and_outlast_the_hosts_edits)
{
	assert_runs(LIB "repository; dev-sandbox -c 'git config --global user.name Inside; "
			"git config --global user.own kept; echo \"# a note\" >>~/.gitconfig'");
	assert_prints("git config --global user.name; git config --global user.name New; "
		      "git config --global user.email new@example.com; dev-sandbox " NAME_AND_EMAIL,
		      "Test Er\nInside\nnew@example.com");
	assert_prints(
		"dev-sandbox -c 'git config --global user.name Again; grep note ~/.gitconfig'; "
		"rm ~/.gitconfig; dev-sandbox -- git config --global -l",
		"# a note\nuser.name=Again\nuser.own=kept");
}

Test(gitconfig, whatever_the_sandbox_puts_at_its_global_file_reaches_nothing_outside)
{
	put("~/secret", "[user]\nsecret = made-up\n");
	assert_runs(LIB "repository; dev-sandbox -c 'ln -sf ~/secret ~/.gitconfig'");
	assert_prints("dev-sandbox -c 'git config --get-regexp ^user; rm ~/.gitconfig; "
		      "mkfifo ~/.gitconfig' | grep -c .; dev-sandbox -c 'rm ~/.gitconfig'; "
		      "dev-sandbox " NAME_AND_EMAIL "; cat ~/secret",
		      "2\nTest Er\ntester@example.com\n[user]\nsecret = made-up");
}

Test(gitconfig, an_identity_in_variables_and_a_private_authority_come_along)
{
	put("~/office.pem", "certificate");
	assert_prints(
		"git config --global http.sslCAInfo ~/office.pem; GIT_AUTHOR_NAME=Me "
		"GIT_AUTHOR_EMAIL=me@example.com dev-sandbox -c "
		"'git var GIT_AUTHOR_IDENT | cut -d\" \" -f-2; cat $(git config http.sslCAInfo)'",
		"Me <me@example.com>\ncertificate");
}

Test(gitconfig, an_unchanged_configuration_starts_no_git)
{
	assert_prints(LIB "repository; mkdir /home/spy; PATH=/home/spy:$PATH; "
			  "printf '#!/bin/sh\\necho >>/home/calls; exec /usr/bin/git \"$@\"' "
			  ">/home/spy/git; chmod +x /home/spy/git; "
			  "dev-sandbox -- true; rm /home/calls; dev-sandbox -- true; "
			  "test -e /home/calls || echo none",
		      "none");
}

Test(gitconfig, hidden_and_private_paths_are_not_added)
{
	put("~/ignore", "*.o");
	assert_prints(LIB
		      "repository; git config --global core.excludesFile '~/ignore'; mkdir sub; "
		      "touch a a.o .env sub/.env 'odd [1] '; "
		      "dev-sandbox --hide .env --hide 'odd*' --private build -c "
		      "'touch build/x; git add -A && git ls-files'",
		      "a\nsub/.env");
}

Test(gitconfig, a_configuration_in_the_project_cannot_bring_other_files_in)
{
	put("~/secret", "made-up");
	put("gitconfig", "[user]\nname = Me\n[core]\nexcludesFile = ~/secret\n");
	assert_prints(
		"ln -s project/gitconfig ~/.gitconfig; mkdir -p ~/.config/git; "
		"ln -s ~/project/attributes ~/.config/git/attributes; ln -s ~/secret attributes; "
		"dev-sandbox -c 'git config user.name; ! grep -rs made-up /run'",
		"Me");
}

Test(gitconfig, nor_can_one_in_a_writable_share)
{
	put("~/ignore", "made-up");
	put("~/shared/gitconfig", "[core]\nexcludesFile = ~/ignore\n");
	assert_prints(
		"git config --global include.path ~/shared/gitconfig; for how in ro rw; do "
		"dev-sandbox --$how ~/shared -c 'grep -rsh made-up /run || echo absent'; done",
		"made-up\nabsent");
}

/* The host believes them, and the project's other sandboxes share them. */
Test(gitconfig, the_filtered_copies_are_read_only)
{
	assert_runs(LIB "repository; dev-sandbox -- cat /etc/gitconfig");
	assert_fails("dev-sandbox -c 'echo >>/etc/gitconfig'", "Read-only file system");
}

Test(gitconfig, a_profile_chooses_what_comes_along)
{
	put("~/.gitconfig", "[user]\nname = Me\n[lfs]\nbatch = false\n");
	assert_prints("dev-sandbox --hide ~/.gitconfig -- git config -l", "");
	put("~/.config/dev-sandbox/config.ini", "[tools]\ngit-settings = lfs.* !user.*\n");
	assert_prints("dev-sandbox -- git config --get-regexp '^(user|lfs)'", "lfs.batch false");
	put("~/.config/dev-sandbox/config.ini", "[tools]\ngit-config = user.name Agent\n");
	assert_prints("dev-sandbox -- git config user.name", "Agent");
}

Test(gitconfig, a_broken_file_is_named_and_the_sandbox_starts)
{
	put("~/.gitconfig", "[user\n");
	assert_exits("dev-sandbox -- true", 0, ".gitconfig is left out of the sandbox");
	put("~/.gitconfig",
	    "\xef\xbb\xbf[User]\r\n  Name = Me\r\n[include]\r\npath = .gitconfig\r\n");
	assert_prints("dev-sandbox -- git config user.name", "Me");
}
