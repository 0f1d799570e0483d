/* dev-sandbox install */
#include "support/world.h"

#define APT ". $STAGE/tests/packages/lib.sh; "
#define HELLO APT "script hello usr/bin/hello-test 'echo hello'; package hello 1:1.0~a+b; publish; "

static void need_apt(void)
{
	need("command -v apt-get dpkg-deb", "apt");
}

TestSuite(install, .init = need_apt);

Test(install, gives_this_project_alone_a_program_that_stays)
{
	assert_prints(HELLO
		      "dev-sandbox install hello; dev-sandbox -- hello-test; "
		      "dev-sandbox --ephemeral -- hello-test; dev-sandbox install --list; ls -A; "
		      "test ! -e /usr/bin/hello-test -a ! -e ~/hook-ran",
		      "hello\nhello\nhello");
	assert_exits("mkdir ~/other; cd ~/other; dev-sandbox -- hello-test", 127, "not found");
	assert_fails("dev-sandbox -c 'echo >/usr/bin/hello-test'", "Read-only file system");
}

Test(install, brings_missing_dependencies_with_libraries_and_headers)
{
	put("~/build/libanswer-dev/usr/include/answer.h", "int answer(void);\n");
	put("main.c", "#include <answer.h>\nint main(void) { return answer(); }\n");
	assert_exits(
		APT
		"mkdir -p ~/build/libanswer/lib; echo 'int answer(void) { return 42; }' |\n"
		"cc -shared -fPIC -xc - -o ~/build/libanswer/lib/libanswer.so\n"
		"package libanswer 1; package hosts-own 2; package optional 1\n"
		"package libanswer-dev 1 'Depends: libanswer, hosts-own' 'Recommends: optional'\n"
		"publish; dev-sandbox install libanswer-dev\n"
		"dev-sandbox -c 'cc main.c -lanswer && ./a.out'",
		42, "host's packages: libanswer libanswer-dev");
}

Test(install, runs_no_script_and_says_so_but_makes_alternatives)
{
	put("~/build/tool/var/lib/tool/data", "");
	put("~/build/tool/etc/tool.conf", "setting\n");
	put("~/build/tool/etc/debian_version", "theirs\n");
	assert_prints(
		APT
		"script tool usr/bin/tool.real 'cat /etc/tool.conf'\n"
		"script tool DEBIAN/postinst 'touch /home/tester/ran\n"
		"update-alternatives --install /usr/bin/tool tool \\\n /usr/bin/tool.real 9 "
		"--slave /usr/bin/env env /usr/bin/tool.real'\n"
		"package tool 1; publish; dev-sandbox install tool 2>~/said; test ! -e ~/ran\n"
		"grep -c -e 'scripts are not run.* tool' -e 'no place.*/var/lib/tool/data' ~/said\n"
		"dev-sandbox -- env tool; dev-sandbox -- cmp - /etc/debian_version </etc/debian_version",
		"2\nsetting");
}

Test(install, writes_through_no_link_and_makes_nothing_setuid)
{
	assert_prints(
		APT
		"mkdir -p ~/out ~/build/first/usr/share; ln -s ~/out ~/build/first/usr/share/way\n"
		"script second usr/share/way/file :; script second usr/bin/strong :\n"
		"chmod u+s ~/build/second/usr/bin/strong\n"
		"package first 1; package second 1 'Pre-Depends: first'; publish\n"
		"dev-sandbox install second 2>&1 | grep -c 'no place.*way/file'; ls ~/out\n"
		"dev-sandbox -- stat -c %a /usr/bin/strong",
		"1\n755");
}

Test(install, adds_refreshes_and_removes_while_a_sandbox_keeps_what_it_had)
{
	assert_prints(
		HELLO
		"dev-sandbox install hello\n"
		"dev-sandbox -c 'touch started; until [ -e go ]; do sleep 0.02; done; hello-test' &\n"
		"await test -e started; script more opt/more/run 'echo more'; package more 1\n"
		"script hello usr/bin/hello-test 'echo newer'; package hello 2:1; publish\n"
		"dev-sandbox install more 2>&1 | grep -c 'next start'; touch go; wait\n"
		"dev-sandbox -c 'hello-test; /opt/more/run'\n"
		"script more opt/more/run 'echo most'; package more 2; publish\n"
		"dev-sandbox install --refresh; dev-sandbox install --remove hello\n"
		"dev-sandbox -c '/opt/more/run; ! command -v hello-test'\n"
		"dev-sandbox install --remove more\n"
		"find ~/.local/state/dev-sandbox/projects -name packages -o -name downloads",
		"1\nhello\nnewer\nmore\nmost");
}

Test(install, takes_what_the_host_has_unless_a_version_is_asked_for)
{
	assert_exits(
		APT "script hosts-own usr/bin/hello-test 'echo two'; package hosts-own 2; publish\n"
		    "dev-sandbox install hosts-own; dev-sandbox -- hello-test",
		127, "has all of that");
	assert_prints(APT "dev-sandbox install hosts-own=2; dev-sandbox -- hello-test", "two");
}

Test(install, puts_files_behind_a_link_of_the_hosts_and_does_not_hide_it)
{
	sh_admin(
		"mount -t tmpfs none /usr/src; cd /usr/src; mkdir real; touch real/old; ln -s real link");
	assert_prints(APT "script more usr/src/link/new :; package more 1; publish\n"
			  "dev-sandbox install more; dev-sandbox -- ls /usr/src/link/",
		      "new\nold");
}

Test(install, changes_nothing_when_it_fails)
{
	assert_runs(HELLO "package damaged 1; package needy 1 'Depends: absent'; publish; "
			  "dev-sandbox install hello; echo >>~/repository/damaged.deb");
	assert_exits(APT "dev-sandbox install absent", 125, "absent");
	assert_exits(APT "dev-sandbox install needy", 125, "Depends: absent");
	assert_exits(APT "dev-sandbox install damaged", 125, "mismatch");
	assert_exits(APT "dev-sandbox install -oAPT::x=y", 125, "not a package's name");
	assert_exits(APT "dev-sandbox install hosts-own-", 125, "not a package's name");
	assert_exits(APT "dev-sandbox install ./local.deb", 125, "not a package's name");
	assert_exits(APT "dev-sandbox install --remove absent", 125, "not asked for");
	assert_prints("dev-sandbox install --list; dev-sandbox -- hello-test", "hello\nhello");
}

Test(install, downloads_from_a_server_only_if_apt_trusts_it)
{
	assert_runs(HELLO "python3 -m http.server -d ~/repository -b 127.0.0.1 8000 &\n"
			  "await 'ss -ltn | grep :8000'");
	assert_exits("SOURCE=http://127.0.0.1:8000 SOURCE_OPTIONS=; " APT
		     "dev-sandbox install hello",
		     125, "Release file");
	assert_prints("SOURCE=http://127.0.0.1:8000; " APT
		      "dev-sandbox install hello; dev-sandbox -- hello-test",
		      "hello");
}

Test(install, works_with_mounts_in_usr_and_comes_back_from_a_backup)
{
	assert_prints(HELLO "dev-sandbox install hello; dev-sandbox backup ~/b >&2; "
			    "dev-sandbox destroy --force >&2; dev-sandbox restore ~/b; "
			    "dev-sandbox --symlink hello-test /usr/bin/other -- other",
		      "hello");
	sh_admin("mount -t tmpfs none /usr/src; touch /usr/src/mounted");
	assert_prints("dev-sandbox -c 'hello-test; ls /usr/src'", "hello\nmounted");
}

Test(install, elsewhere_names_the_local_way)
{
	assert_exits("PATH=$STAGE/bin dev-sandbox install hello", 125, "nix shell");
}
